"""A blank sheet that fits a model, to print or to fill in. `drills.reading.sheets` reads the filled workbook back."""

import io
from collections.abc import Iterator

import xlsxwriter

from pipelines.drills.explaining import how_to_answer
from pipelines.drills.indicators import Indicator
from pipelines.drills.model import DrillModel
from pipelines.i18n import _
from pipelines.reports.word import Report

_WIDTHS = (14, 34, 16, 24, 14, 22)
_LONGEST_LIST = 255  # Excel's limit for a drop-down's choices


def _instructions() -> str:
    return _(
        "Write what you saw, with its unit. Write 未完成 if it was not achieved, and 不适用 if it does not apply. "
        "Leave blank what you did not observe."
    )


def _items(model: DrillModel) -> Iterator[tuple[Indicator, tuple[str, ...], str]]:
    """Each indicator, section by section, with its answers and what it is held to."""
    for places in model.sections.values() or [list(range(len(model.specs)))]:
        for one in (model.indicators[place] for place in places):
            has_standard = one.standard is not None or one.veto
            held_to = [one.standard_text() if has_standard else "", one.guide, _("veto") if one.veto else ""]
            yield one, model.specs[one.name].categories, _("; ").join(filter(None, held_to))


def sheet_to_print(model: DrillModel) -> bytes:
    """The sheet as a Word document."""
    report = Report(_("Mingjian model {version}", version=model.version))
    report.title(_("Drill evaluation sheet"))
    report.facts(
        [(label, "") for label in (_("Drill"), _("Date"), _("Evaluator"), _("Place"))],
        across=2,
        widths=(14, 36, 14, 36),
    )
    report.text(_instructions())
    sections: dict[str, list[list[object]]] = {}
    for number, (one, answers, held_to) in enumerate(_items(model), start=1):
        boxes = "  ".join(f"□{answer}" for answer in how_to_answer(one, answers).split(" / ")) if answers else ""
        sections.setdefault(one.section, []).append([number, one.name, held_to, boxes or f"{' ' * 24}{one.unit}", ""])
    for section, rows in sections.items():
        if section:
            report.heading(section)
        report.rows(
            ["#", _("Indicator"), _("Standard"), _("Observed"), _("Problems and notes")], rows, (5, 31, 16, 29, 19)
        )
    report.text(_("Evaluator's signature: ______________"))
    return report.to_bytes()


def sheet_to_fill(model: DrillModel) -> bytes:
    """The sheet as a workbook. Answers are text cells, so Excel leaves 3:30 as it is typed."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet(_("Drill evaluation sheet"))
        plain = {"border": 1, "text_wrap": True, "valign": "vcenter", "num_format": "@"}
        given, blank = book.add_format(plain), book.add_format(plain | {"bg_color": "#FFFBE6"})
        heading = book.add_format(plain | {"bold": True, "bg_color": "#EEF1F5"})
        sheet.merge_range(
            0, 0, 0, 5, _("Drill evaluation sheet"), book.add_format({"bold": True, "font_size": 16, "align": "center"})
        )
        sheet.merge_range(1, 0, 1, 5, _instructions(), book.add_format({"text_wrap": True, "valign": "vcenter"}))
        sheet.set_row(1, 32)
        header = [
            _("Section"),
            _("Indicator"),
            _("Standard"),
            _("What to write"),
            _("Observed"),
            _("Problems and notes"),
        ]
        rows = [header, ["", _("Evaluator"), "", _("your name"), "", ""]]
        for one, answers, held_to in _items(model):
            choices = [*answers[::-1], _("not applicable")]
            if answers and len(",".join(choices)) <= _LONGEST_LIST and not any("," in choice for choice in choices):
                sheet.data_validation(
                    len(rows) + 2, 4, len(rows) + 2, 4, {"validate": "list", "source": choices, "show_error": False}
                )
            rows.append([one.section, one.name, held_to, how_to_answer(one, answers), "", ""])
        for row, cells in enumerate(rows, start=2):
            lines = max(
                len(text.encode("gb18030", "replace")) // width + 1 for text, width in zip(cells, _WIDTHS, strict=True)
            )
            sheet.set_row(row, min(15 * lines + 12, 400))
            for column, text in enumerate(cells):
                look = heading if row == 2 else blank if column >= 4 else given
                if text:  # XlsxWriter would take <r>…</r> for its own markup.
                    sheet.write_string(row, column, text + " " * text.endswith("</r>"), look)
                else:
                    sheet.write_blank(row, column, None, look)
        for column, width in enumerate(_WIDTHS):
            sheet.set_column(column, column, width)
        sheet.freeze_panes(3, 0)
        sheet.repeat_rows(2)
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0)
    return file.getvalue()
