import io

import docx
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from pipelines.reports.word import Bar, Report


@settings(max_examples=10)
@given(
    st.lists(st.sampled_from(["<w:p>", "&amp;", "]]>", '"', " ", "甲", "\n", "\t", "\x00", "<w:body>"])).map("".join)
)
def test_text_stays_text_in_every_part(text):
    report = Report(text)
    report.title(text)
    report.bullets([text])
    report.table(pd.DataFrame({"a": [text]}))
    report.bars([Bar(text, 0.5, "")])
    document = docx.Document(io.BytesIO(report.to_bytes()))
    table, chart = document.tables
    found = [*(paragraph.text for paragraph in document.paragraphs[:2]), table.cell(1, 0).text, chart.cell(0, 0).text]
    assert found == [text.replace("\x00", "")] * 4


def test_titles_start_pages_and_pictures_and_bars_keep_their_size():
    png, report = io.BytesIO(), Report("")
    Image.new("RGB", (4, 4)).save(png, "PNG")
    for name in "ab":
        report.title(name)
        report.picture(png.getvalue(), centimetres=5)
    report.bars([Bar("x", 0.8, "", start=0.2)])
    document = docx.Document(io.BytesIO(report.to_bytes()))
    titles = [paragraph for paragraph in document.paragraphs if paragraph.style.name == "Heading 1"]
    assert [bool(title.paragraph_format.page_break_before) for title in titles] == [False, True]
    assert [shape.width.cm for shape in document.inline_shapes] == [5, 5]
    assert [cell.grid_span for cell in document.tables[0].rows[0]._tr.tc_lst] == [1, 10, 30, 10, 1]
