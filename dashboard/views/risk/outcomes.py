"""Record what happened to people, and check any saved scale or model against it."""

import streamlit as st

from dashboard import navigation, session
from dashboard.views.risk import figures, history, inputs
from dashboard.widgets import fields, files, models, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.office import models as versions
from pipelines.office.risk import outcomes
from pipelines.office.risk.drafts import CheckChoices
from pipelines.office.work import Upload
from pipelines.progress import Watcher
from pipelines.reports.risk import check_report
from pipelines.reports.risk_caseload import outcomes_table
from pipelines.risk.check import Check, check
from pipelines.risk.checking.contests import Contest, items_table
from pipelines.risk.explaining.records import ENOUGH_OF_EACH
from pipelines.risk.model import RiskModel
from pipelines.risk.preparing.outcome import likely_positive, likely_target
from pipelines.risk.sample import TARGET
from pipelines.tables import ReadOptions
from pipelines.tables.fields import label
from pipelines.tables.frames import as_categories
from pipelines.tables.write import to_bytes


def page() -> None:
    """Draw the page."""
    if history.show_if_open():
        return
    st.title(_("Outcomes and checks"))
    parts = {"check": _("Check a scale or model"), "record": _("Record outcomes")}
    if fields.switch(_("Outcomes"), "outcomes", parts) == "record":
        _recorded()
        return
    own = inputs.work().checking
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = _model(own)
        sources = {"records": _("Our records"), "file": _("A file")}
        source = fields.choice(_("Check it on"), sources, fields.bind(own, "source"), show_label=True)
        if model and source == "records":
            _follow_up_choices(own)
    checked = _from_file(own, model) if source == "file" else _from_records(own, model)
    if model is None:
        text.say(_("Enter the office's scale or train a model first, or choose a saved one."))
        navigation.button_to("start")
    elif checked:
        _show(own, checked)


def _recorded() -> None:
    found = session.tab().cached("outcomes", lambda: outcomes.recorded(session.office()))
    text.answer(_("{count:,} outcomes are recorded. To add or remove one, find the person.", count=len(found)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        history.finder()
    text.hint(_("A monthly roster with a column such as 是否再犯罪 records them too."))
    if found:
        table = st.container()
        shown = found[fields.page_of(len(found), "outcomes")]
        with table:
            text.table(outcomes_table(shown), height=380)


def _model(own: CheckChoices) -> RiskModel | None:
    office = session.office()
    titles = {saved.version: models.title_of(saved) for saved in versions.versions(office, "risk")}
    if not titles:
        return None
    binding = fields.bind(own, "version", default=versions.in_use(office, "risk") or next(iter(titles)), among=titles)
    return session.desk().model(
        RiskModel, st.selectbox(_("Scale or model"), titles, format_func=titles.__getitem__, **binding)
    )


def _follow_up_choices(own: CheckChoices) -> None:
    st.multiselect(
        _("What counts as the outcome"),
        outcomes.ADVERSE,
        format_func=lambda kind: str(outcomes.KINDS[kind]),
        placeholder=_("Choose…"),
        select_all=False,
        **fields.bind(own, "kinds"),
    )
    st.selectbox(
        _("Within (months)"),
        (3, 6, 12, 24, 36),
        None,
        placeholder=_("All the time so far"),
        help=_("With a limit, only people who were assessed at least that long ago count, so all had the same time."),
        width=170,
        **fields.bind(own, "months"),
    )


def _from_records(own: CheckChoices, model: RiskModel | None) -> Check | None:
    if model is None or not own.kinds:
        return None
    tab, choices = session.tab(), (model.version, list(own.kinds), own.months)
    with text.working(_("Checking…")):
        followed = tab.cached(
            "follow up", lambda: outcomes.follow_up(session.office(), model, own.kinds, own.months), choices
        )
        if not 0 < followed.outcomes < len(followed.frame):
            text.answer(
                _(
                    "There is nothing to check yet: {people:,} people were assessed, and {yes:,} had the outcome. "
                    "A firm verdict needs about {needed} with it and as many without.",
                    people=len(followed.frame),
                    yes=followed.outcomes,
                    needed=ENOUGH_OF_EACH,
                )
            )
            navigation.button_to("caseload", primary=False)
            return None

        def measure() -> Check:
            upload = Upload.of("records", to_bytes(followed.frame, "csv"), ReadOptions(header_row=1))
            decided = followed.decided if followed.frame[followed.decided].any() else None
            return check(
                model,
                upload.table,
                followed.target,
                [followed.positive],
                outcome_kind="observed",
                decided=decided,
                strict=False,
            )

        return tab.cached("check", measure, choices)


def _from_file(own: CheckChoices, model: RiskModel | None) -> Check | None:
    offer = inputs.with_template(inputs.LATER_OUTCOMES, model, "SQJZRYBH", TARGET)
    upload = files.file_input(offer)
    if upload is None or model is None:
        return None
    table = upload.table
    names = [spec.name for spec in table.specs if spec.kind in ("category", "number")]
    left, right = st.columns(2)
    binding = fields.bind(own, "target", default=likely_target(names), among=names)
    target = left.selectbox(_("Column with the outcome"), names, None, label, placeholder=_("Choose…"), **binding)
    if target is None:
        return None
    values = upload.cached("outcomes", lambda: as_categories(table.raw[target]).cat.categories[:200].tolist(), target)
    binding = fields.bind(own.positive, target, default=[likely_positive(values)], among=values, scope="later")
    positive = right.multiselect(
        _("Value that means it happened"), values, placeholder=_("Choose…"), select_all=False, **binding
    )
    if not positive:
        return None
    with text.working(_("Checking…")):
        return upload.cached("check", lambda: check(model, table, target, positive), (model.version, target, positive))


def _rival(checked: Check) -> Contest | None:
    with text.working(_("Training a card to compare with…")):
        return inputs.work().cached("rival", checked.against_trained_card, checked)


def _show(own: CheckChoices, checked: Check) -> None:
    evidence, model = checked.evidence, checked.scored.model
    text.answer(checked.verdict)
    text.notices([*checked.model.warnings(), *checked.notices])
    parts = {
        "levels": _("Levels"),
        "items": _("Items"),
        "overrides": _("Overrides"),
        "rival": _("Beside a trained card"),
        "accuracy": _("Accuracy"),
        "groups": _("Fairness across groups"),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        part = fields.switch(_("Checks"), "later checks", parts)
        st.space("stretch")
        audits = [own.audit] if own.audit and own.audit in evidence.specs else []

        def report(watch: Watcher) -> bytes:
            return check_report(checked, checked.against_trained_card(watch), audits=audits)

        download(_("Check report"), _("check report") + ".docx", report)
        _keep(checked)
    if part == "levels":
        left, right = st.columns([3, 2], gap="large")
        with left:
            text.say(model.levels_text)
            if model.gives_levels:
                text.table(evidence.levels_table())
        with right:
            text.table(checked.totals_table())
    elif part == "items":
        text.table(items_table(checked.items), height=400)
        text.hint(
            _("An item earns its points if those who get more of them had the outcome more often, beyond chance.")
        )
    elif part == "overrides" and checked.overrides:
        text.say(checked.overrides)
        text.table(checked.overrides.table())
        text.hint(_("Closer supervision can prevent an outcome or bring one to light, so read this with care."))
    elif part == "overrides":
        text.say(
            _("No level was changed among these people. In a file, a column such as 管理等级 gives the final levels.")
        )
    elif part == "rival":
        _beside_a_card(checked)
    elif part == "accuracy":
        figures.accuracy(evidence)
    else:
        figures.groups(evidence, own)


def _beside_a_card(checked: Check) -> None:
    rival = _rival(checked)
    text.say(rival or _("There are too few outcomes to train a card for comparison."))
    if rival and st.button(_("Train a model on these people"), icon=":material/arrow_forward:"):
        work, record = inputs.work(), checked.record
        own = work.later if work.checking.source == "file" else None
        work.roster = own or Upload.of(_("Our records"), to_bytes(checked.table.raw, "csv"), ReadOptions(header_row=1))
        work.choices.target, work.choices.positive[record.target] = record.target, list(record.positive)
        navigation.go("train")


def _keep(checked: Check) -> None:
    office, model = session.office(), checked.scored.model
    if model.version == checked.model.version:
        st.badge(_("Saved with the model"), icon=":material/check:", color="green")
        return
    with st.popover(_("Keep this check"), icon=":material/save:"):
        text.say(
            _(
                "The check goes on the model's card, in a new version. A scale also gets probabilities. "
                "Points and cut-offs stay."
            )
        )
        is_in_use = versions.in_use(office, "risk") == model.version and office.may("supervise")
        if st.button(_("Save it and use it") if is_in_use else _("Save"), type="primary", key="keep-check"):
            (versions.adopt if is_in_use else versions.keep)(office, checked.model, inputs.name_of(model))
            inputs.work().checking.version = None if is_in_use else checked.model.version
            st.rerun()
