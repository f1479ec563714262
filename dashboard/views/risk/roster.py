"""Upload a roster and see what it holds and what is missing."""

import pandas as pd
import streamlit as st

from dashboard import navigation
from dashboard.views.risk import inputs
from dashboard.widgets import charts, fields, files, text
from pipelines.i18n import _, join
from pipelines.imputation.patterns import Together, missing_matrix, missing_together
from pipelines.office.work import Upload
from pipelines.risk.sample import is_sample
from pipelines.tables import ColumnInfo, describe
from pipelines.tables.fields import label
from pipelines.tables.frames import as_text
from pipelines.tables.info import summary_rows
from pipelines.tables.kinds import KINDS

_MOST_CHARTED = 30


def page() -> None:
    """Draw the page."""
    st.title(_("Inspect a roster"))
    roster = files.file_input(inputs.ROSTER)
    if roster is None:
        return
    with text.working(_("Looking through the columns…")):
        columns = roster.cached("info", lambda: describe(roster.table))
        advice, frame = inputs.work().recommendations(), roster.table.frame
        gappy = sorted((column for column in columns if column.missing), key=lambda column: -column.missing)
        matrix = roster.cached("matrix", lambda: missing_matrix(frame[[c.name for c in gappy[:_MOST_CHARTED]]]))
        pairs = roster.cached("together", lambda: missing_together(frame))
    text.answer(
        _(
            "{people:,} people; {gappy} of {columns} columns have blanks.",
            people=len(roster.table),
            gappy=len(gappy),
            columns=len(columns),
        )
    )
    if is_sample(roster.table):
        text.hint(_("This roster is synthetic: no row is a real person."))
    text.notices(roster.table.notices)
    if explained := [
        found.choice.not_applicable.explain(name) for name, found in advice.items() if found.choice.not_applicable
    ]:
        st.info(
            text.escape(
                " ".join(
                    [
                        *map(str, explained[:6]),
                        _("Those blanks mean “not applicable”, and are not filled in."),
                    ]
                )
            )
        )
    parts = {
        "columns": _("Columns"),
        "missing": _("Where the blanks are"),
        "correct": _("Correct a column"),
        "rows": _("Rows"),
    }
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        part = fields.switch(_("Roster"), "roster", parts)
        navigation.button_to("blanks")
    if part == "columns":
        text.table(pd.DataFrame(summary_rows(columns)))
    elif part == "missing":
        _missing(gappy[:_MOST_CHARTED], matrix, pairs)
    elif part == "correct":
        _correct(roster)
    else:
        st.dataframe(as_text(roster.table.raw.iloc[fields.page_of(len(roster.table), "roster")]))


def _missing(gappy: list[ColumnInfo], matrix: pd.DataFrame, pairs: list[Together]) -> None:
    if not gappy:
        text.say(_("Nothing is missing."))
        return
    labels = [label(column.name) for column in gappy]
    left, right = st.columns(2)
    with left:
        st.subheader(_("Share missing"))
        charts.bars(labels, {"": [column.missing_share for column in gappy]}, percent=True)
    with right:
        st.subheader(_("Blanks from first row to last"))
        heat = {
            "type": "heatmap",
            "x": matrix.index.tolist(),
            "z": matrix.to_numpy().T.round(2).tolist(),
            "zmin": 0,
            "zmax": 1,
        }
        heat |= {
            "colorscale": [[0, "rgba(47,116,181,0.04)"], [1, charts.BLUE]],
            "showscale": False,
            "ygap": 3,
            "hovertemplate": "%{z:.0%}<extra></extra>",
        }
        charts.chart(
            [heat],
            charts.axis(_("Row")),
            charts.axis(autorange="reversed", **charts.names(labels)),
            height=90 + 26 * len(gappy),
        )
    st.subheader(_("Columns that go missing together"))
    text.bullets(
        [
            _(
                "{columns}: both blank in {rows:,} rows (correlation {correlation:.2f})",
                columns=join([label(p.first), label(p.second)]),
                rows=p.rows,
                correlation=p.correlation,
            )
            for p in pairs
        ]
        or [_("None do.")]
    )


def _correct(roster: Upload) -> None:
    table = roster.table
    name = st.selectbox(
        _("Column"),
        list(table.columns),
        format_func=label,
        **fields.view("correct", default=next(iter(table.columns)), among=table.columns),
    )
    spec, kinds = table.columns[name].spec, [kind for kind in KINDS if kind != "empty"]
    with st.form(f"correct-{id(roster)}-{name}"):
        kind = st.selectbox(
            _("Kind"),
            kinds,
            kinds.index(spec.kind) if spec.kind in kinds else 0,
            format_func=lambda k: str(KINDS[k]),
        )
        codes = st.text_input(
            _("Codes that mean missing, with spaces between"),
            " ".join(spec.missing_codes),
            placeholder="-9 999",
        )
        if st.form_submit_button(_("Apply")):
            with text.problems():
                inputs.ROSTER.put(roster.corrected(name, kind, codes.split()))
                st.rerun()
