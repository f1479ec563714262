"""The probation officer's pages."""

from dashboard.page import Page
from pipelines.i18n import Message

PAGES = {
    "start": Page(Message("Scale or model"), "risk.start"),
    "caseload": Page(Message("Caseload"), "risk.caseload"),
    "person": Page(Message("Assess one person"), "risk.person"),
    "score": Page(Message("Score a roster"), "risk.score"),
    "outcomes": Page(Message("Outcomes and checks"), "risk.outcomes"),
    "roster": Page(Message("1. Inspect a roster"), "risk.roster"),
    "blanks": Page(Message("2. Treat the blanks"), "risk.blanks"),
    "train": Page(Message("3. Train a model"), "risk.train"),
    "checks": Page(Message("4. Check it, set levels"), "risk.checks"),
}
