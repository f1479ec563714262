"""A plain A4 Word document with Chinese fonts, in which users' text stays text.

python-docx makes the package, its styles and its pictures. The body is written as XML text, because python-docx
searches the whole body for each part that it adds, which takes minutes for a few thousand pages.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from xml.sax.saxutils import escape

import docx
import pandas as pd
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

_TEXT_WIDTH = 9638  # 17 cm, in twentieths of a point
_BAR_STEPS = 50
_NARROW_POINTS = 7.5
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TEXT = '<w:t xml:space="preserve">'
_BOLD = "<w:rPr><w:b/></w:rPr>"


@dataclass(frozen=True)
class Bar:
    """One line of a chart: a bar from ``start`` to ``end``, both shares of the full width, and its figure in words."""

    label: str
    end: float
    figure: str
    start: float = 0


@lru_cache(maxsize=4096)
def _run(text: str, bold: bool = False) -> str:
    text = re.sub(r"\r\n?|\n", f"</w:t><w:br/>{_TEXT}", escape(_NOT_XML.sub("", text)))
    text = text.replace("\t", f"</w:t><w:tab/>{_TEXT}")
    return f"<w:r>{_BOLD * bold}{_TEXT}{text}</w:t></w:r>"


def _paragraph(text: object, style: str, layout: str = "", *, bold: bool = False) -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{layout}</w:pPr>{_run(str(text), bold)}</w:p>'


@lru_cache(maxsize=4096)
def _cell(text: str, style: str, *, bold: bool = False, fill: str = "", span: int = 1, keep: bool = False) -> str:
    look = f'<w:gridSpan w:val="{span}"/>' * (span > 1) + f'<w:shd w:val="clear" w:fill="{fill}"/>' * bool(fill)
    return f"<w:tc><w:tcPr>{look}</w:tcPr>{_paragraph(text, style, '<w:keepNext/>' * keep, bold=bold)}</w:tc>"


def _table(widths: Iterable[float], rows: Iterable[str], look: str, borders: str = "") -> str:
    grid = "".join(f'<w:gridCol w:w="{round(width)}"/>' for width in widths)
    size = f'<w:tblW w:w="{_TEXT_WIDTH}" w:type="dxa"/>{borders}<w:tblLayout w:type="fixed"/>'
    return f"<w:tbl><w:tblPr>{look}{size}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"


def _ems(text: str) -> float:
    """About how wide a text is, with room for the widest digits of any usual font."""
    narrow = len(text.encode("ascii", "ignore"))
    return 0.66 * narrow + 1.1 * (len(text) - narrow)


def _fitted_widths(texts: list[list[str]], points: float) -> list[float]:
    """Short columns, such as dates, get all that they need. Only the long ones wrap."""
    ems = (max(map(_ems, column)) for column in zip(*texts, strict=True))
    needed, left = [max(em, 2.2) * points * 20 + 240 for em in ems], float(_TEXT_WIDTH)
    for place, width in enumerate(sorted(needed)):
        if width > (share := left / (len(needed) - place)):
            return [min(width, share) for width in needed]
        left -= width
    return needed


class Report:
    """Add parts in reading order, then take the bytes."""

    def __init__(self, footer: str, *, size: float = 10) -> None:
        self._document = document = docx.Document()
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
            spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(3), Pt(points * 1.35)
        for name, points in {"Cell": size - 1, "NarrowCell": _NARROW_POINTS}.items():
            style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            style.base_style, style.font.size = document.styles["Normal"], Pt(points)
        section.footer.paragraphs[0].text = _NOT_XML.sub("", footer)
        self._body: list[bytes] = []
        self._pages, self._size = 0, size

    def _add(self, xml: str) -> None:
        if xml.startswith("<w:tbl>") and self._body and self._body[-1].endswith(b"</w:tbl>"):
            # Word joins two tables that touch.
            self._body.append(b'<w:p><w:pPr><w:spacing w:after="0" w:line="80" w:lineRule="exact"/></w:pPr></w:p>')
        self._body.append(xml.encode())

    def title(self, text: str) -> None:
        """A title, which after the first starts a new page."""
        self._add(_paragraph(text, "Heading1", "<w:pageBreakBefore/>" * (self._pages > 0) + '<w:jc w:val="center"/>'))
        self._pages += 1

    def heading(self, text: str) -> None:
        """A section's heading."""
        self._add(_paragraph(text, "Heading2"))

    def text(self, text: object, *, bold: bool = False, leads: bool = False) -> None:
        """A paragraph. One that ``leads`` stays on the page of what follows."""
        self._add(_paragraph(text, "Normal", "<w:keepNext/>" * leads + '<w:spacing w:before="60"/>', bold=bold))

    def bullets(self, texts: Iterable[object]) -> None:
        """A list."""
        for text in texts:
            self._add(_paragraph(text, "ListBullet"))

    def table(self, frame: pd.DataFrame) -> None:
        """A table with a header row that repeats on each page."""
        self.rows(list(frame.columns), frame.to_numpy().tolist())

    def rows(self, header: Sequence[object], rows: Sequence[Sequence[object]], widths: Sequence[float] = ()) -> None:
        """`table` from plain lists. ``widths`` are relative; by default they follow the texts."""
        if rows:
            self._grid([header, *rows], widths, has_header=True)

    def facts(self, pairs: Sequence[tuple[str, object]], *, across: int = 1, widths: Sequence[float] = ()) -> None:
        """Headings beside their values, ``across`` pairs to a line."""
        cells = [cell for pair in pairs for cell in pair] + ["", ""] * (-len(pairs) % across)
        if cells:
            self._grid([cells[i : i + 2 * across] for i in range(0, len(cells), 2 * across)], widths, has_header=False)

    def picture(self, png: bytes, *, centimetres: float) -> None:
        """A centred picture."""
        inline = self._document.part.new_pic_inline(io.BytesIO(png), Cm(centimetres))
        inline.docPr.set("id", str(len(self._body) + 1))
        layout = '<w:spacing w:line="240" w:lineRule="auto"/><w:jc w:val="center"/>'
        self._add(f"<w:p><w:pPr>{layout}</w:pPr><w:r><w:drawing>{inline.xml}</w:drawing></w:r></w:p>")

    def bars(self, bars: Sequence[Bar]) -> None:
        """A bar chart made of shaded cells. Its labels are text, so they need no font of ours and can be edited."""
        rows = []
        for bar in bars:
            start = min(round(bar.start * _BAR_STEPS), _BAR_STEPS - 1)
            end = min(max(round(bar.end * _BAR_STEPS), start + (bar.end > bar.start)), _BAR_STEPS)
            parts = ((start, "EEF1F5"), (end - start, "1F5FA0"), (_BAR_STEPS - end, "EEF1F5"))
            track = "".join(_cell("", "Cell", fill=fill, span=span) for span, fill in parts if span)
            label = _cell(bar.label, "Cell", keep=bar is not bars[-1])
            rows.append(f"<w:tr>{label}{track}{_cell(' ' + bar.figure, 'Cell')}</w:tr>")
        widths = [0.27, *[0.5 / _BAR_STEPS] * _BAR_STEPS, 0.23]
        gaps = '<w:tblBorders><w:insideH w:val="single" w:sz="24" w:color="FFFFFF"/></w:tblBorders>'
        if rows:
            self._add(_table((_TEXT_WIDTH * width for width in widths), rows, "", gaps))

    def _grid(self, rows: Sequence[Sequence[object]], widths: Sequence[float], *, has_header: bool) -> None:
        texts = [[str(cell) for cell in row] for row in rows]
        style, points = ("Cell", self._size - 1) if len(texts[0]) < 7 else ("NarrowCell", _NARROW_POINTS)
        widths, lines = widths or _fitted_widths(texts, points), []
        for number, row in enumerate(texts):
            is_header = has_header and not number
            cells = "".join(
                _cell(text, style, bold=True, fill="EEF1F5", keep=is_header)
                if is_header or not (has_header or place % 2)
                else _cell(text, style)
                for place, text in enumerate(row)
            )
            lines.append(f"<w:tr><w:trPr><w:{'tblHeader' if is_header else 'cantSplit'}/></w:trPr>{cells}</w:tr>")
        scale = _TEXT_WIDTH / sum(widths)
        self._add(_table((width * scale for width in widths), lines, '<w:tblStyle w:val="TableGrid"/>'))

    def to_bytes(self) -> bytes:
        """The DOCX file."""
        empty, file = io.BytesIO(), io.BytesIO()
        self._document.save(empty)
        with (
            zipfile.ZipFile(empty) as parts,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as whole,
        ):
            for name in parts.namelist():
                before, body, after = parts.read(name).partition(b"<w:body>")
                with whole.open(name, "w") as part:
                    part.writelines([before, body, *(self._body if body else ()), after])
        return file.getvalue()
