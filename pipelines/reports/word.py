"""A plain A4 Word document with Chinese fonts, in which users' text stays text."""

import io
import re
from collections.abc import Iterable, Sequence

import docx
import pandas as pd
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph

_TEXT_WIDTH = 17.0
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _clean(text: object) -> str:
    return _NOT_XML.sub("", str(text))


class Report:
    """Add parts in reading order, then take the bytes."""

    def __init__(self, footer: str, *, size: float = 10) -> None:
        self._document = document = docx.Document()
        self._size = size
        document.core_properties.author = "Mingjian"
        document.core_properties.comments = ""
        section = document.sections[0]
        section.page_width, section.page_height = Cm(21), Cm(29.7)
        section.left_margin = section.right_margin = Cm(2)
        section.top_margin = section.bottom_margin = Cm(1.8)
        styles = {
            "Normal": (size, "宋体", 0),
            "Heading 1": (16, "黑体", 0),
            "Heading 2": (size + 2, "黑体", 7),
            "Footer": (8, "宋体", 0),
        }
        for name, (points, chinese_font, before) in styles.items():
            style = document.styles[name]
            style.font.size, style.font.color.rgb = Pt(points), RGBColor(0, 0, 0)
            fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
            fonts.attrib.clear()  # Theme fonts would win over the named ones.
            style.font.name = "Arial"
            fonts.set(qn("w:eastAsia"), chinese_font)
            spacing = style.paragraph_format
            spacing.space_before, spacing.space_after, spacing.line_spacing = (
                Pt(before),
                Pt(3),
                Pt(points * 1.35),
            )
        section.footer.paragraphs[0].text = _clean(footer)
        self._styles = {
            name: document.styles[name].style_id for name in ("Heading 1", "Heading 2", "List Bullet", "Table Grid")
        }
        self._pages = 0

    def _paragraph(self, text: object, style: str) -> Paragraph:
        paragraph = self._document.add_paragraph(_clean(text))
        paragraph._p.style = self._styles[style]  # By name, python-docx searches every style each time.
        return paragraph

    def title(self, text: str) -> None:
        """A title, which after the first starts a new page."""
        paragraph = self._paragraph(text, "Heading 1")
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        paragraph.paragraph_format.page_break_before = self._pages > 0
        self._pages += 1

    def heading(self, text: str) -> None:
        """A section's heading."""
        self._paragraph(text, "Heading 2")

    def text(self, text: object, *, bold: bool = False) -> None:
        """A paragraph."""
        paragraph = self._document.add_paragraph()
        paragraph.paragraph_format.space_before = Pt(3)
        paragraph.add_run(_clean(text)).bold = bold

    def bullets(self, texts: Iterable[object]) -> None:
        """A list."""
        for text in texts:
            self._paragraph(text, "List Bullet")

    def table(self, frame: pd.DataFrame) -> None:
        """A table with a header row that repeats on each page."""
        if len(frame):
            self._grid([list(frame.columns), *frame.to_numpy().tolist()], has_header=True)

    def facts(self, pairs: Sequence[tuple[str, object]], *, across: int = 1) -> None:
        """Headings beside their values, ``across`` pairs to a line."""
        cells = [cell for pair in pairs for cell in pair] + ["", ""] * (-len(pairs) % across)
        self._grid([cells[i : i + 2 * across] for i in range(0, len(cells), 2 * across)], has_header=False)

    def picture(self, png: bytes, *, centimetres: float) -> None:
        """A centred picture."""
        paragraph = self._document.add_paragraph()
        paragraph.alignment, paragraph.paragraph_format.line_spacing = WD_ALIGN_PARAGRAPH.CENTER, 1.0
        paragraph.add_run().add_picture(io.BytesIO(png), width=Cm(centimetres))

    def _grid(self, rows: Sequence[Sequence[object]], *, has_header: bool) -> None:
        texts = [[_clean(cell) for cell in row] for row in rows]
        lengths = [min(max(len(t.encode("gb18030")) for t in column), 70) + 6 for column in zip(*texts, strict=True)]
        table = self._document.add_table(0, len(lengths))
        table._tbl.tblStyle_val, table.autofit = self._styles["Table Grid"], False
        for column, length in zip(table.columns, lengths, strict=True):
            column.width = Cm(_TEXT_WIDTH * length / sum(lengths))
        for number, row_texts in enumerate(texts):
            row = table.add_row()
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader" if has_header and not number else "w:cantSplit"))
            for place, (cell, text) in enumerate(zip(row.cells, row_texts, strict=True)):
                run = cell.paragraphs[0].add_run(text)
                run.font.size = Pt(self._size - 1 if len(lengths) < 7 else 7.5)
                if number == 0 if has_header else place % 2 == 0:
                    run.bold = True
                    cell._tc.get_or_add_tcPr().append(
                        OxmlElement("w:shd", {qn("w:val"): "clear", qn("w:fill"): "EEF1F5"})
                    )

    def to_bytes(self) -> bytes:
        """The DOCX file."""
        file = io.BytesIO()
        self._document.save(file)
        return file.getvalue()
