import pytest

from pipelines.errors import UserError
from pipelines.tables import describe, read_table
from tests.helpers import MESSY, texts


def summary(table):
    return len(table), [(c.name, c.kind, c.missing, c.distinct, c.min, c.max) for c in describe(table)]


def test_the_clean_roster():
    table = read_table(MESSY / "clean.csv")
    assert summary(table) == (
        24,
        [
            ("编号", "identifier", 0, 24, None, None),
            ("姓名", "identifier", 0, 24, None, None),
            ("身份证号", "identifier", 0, 24, None, None),
            ("性别", "category", 0, 2, None, None),
            ("年龄", "number", 1, 23, 19, 61),
            ("文化程度", "category", 2, 4, None, None),
            ("是否有前科", "category", 0, 2, None, None),
            ("附加刑", "category", 0, 2, None, None),
            ("矫正期限", "number", 0, 5, 6, 36),
            ("入矫日期", "date", 0, 24, "2024-01-03", "2024-12-26"),
            ("月收入", "number", 1, 23, 1800, 12760),
            ("危险性评估", "category", 0, 2, None, None),
        ],
    )
    assert table.frame["编号"].iloc[0] == "001"
    assert table.notices == []


@pytest.mark.parametrize("path", sorted((MESSY / "same").iterdir()), ids=lambda path: path.name)
def test_a_resaved_roster_reads_as_the_clean_one(path):
    table, clean = read_table(path), read_table(MESSY / "clean.csv")
    assert summary(table) == summary(clean)
    assert table.frame.reset_index(drop=True).equals(clean.frame.reset_index(drop=True))


def test_titles_and_signatures_are_reported():
    table = read_table(MESSY / "same" / "title-and-footer.csv")
    assert [row.row for row in table.set_aside] == [1, 2, 30]
    assert "制表人" in texts(table.notices)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("ids-rounded-by-excel.csv", "Excel has rounded the long numbers in 身份证号"),
        ("repeated-header.csv", "The header 性别 is repeated. Column 11 is now 性别_2"),
        ("typo-in-number.csv", "In 年龄, 1 of the cells cannot be read and count as missing (row 12: 3o)"),
    ],
)
def test_what_is_noticed(name, said):
    table = read_table(MESSY / "notice" / name)
    assert (len(table), len(table.columns), table.columns["年龄"].spec.kind) == (24, 12, "number")
    assert len(table.notices) == 1
    assert said in texts(table.notices)


def test_markup_is_read_as_typed():
    raw = read_table(MESSY / "notice" / "markup.csv").raw
    assert "![x](http://127.0.0.1:9/x.png)" in raw
    assert raw["附加刑"].tolist()[:4] == ["=1+1", '<b>"甲"&乙</b>', "@SUM(1)", r"a\nb{|}"]


@pytest.mark.parametrize(("name", "cause"), [("cut-short.xlsx", "cut short"), ("header-only.csv", "no rows of data")])
def test_what_is_refused(name, cause):
    with pytest.raises(UserError, match=cause):
        read_table(MESSY / "refuse" / name)
