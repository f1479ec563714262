"""The probation officer's pages."""

from dashboard.page import Page
from pipelines.i18n import Message

PAGES = {
    "roster": Page(Message("1. Inspect a roster"), "risk.roster"),
    "blanks": Page(Message("2. Treat the blanks"), "risk.blanks"),
    "train": Page(Message("3. Train a model"), "risk.train"),
    "checks": Page(Message("4. Check it, set levels"), "risk.checks"),
    "score": Page(Message("5. Score a roster"), "risk.score"),
    "person": Page(Message("6. Assess one person"), "risk.person"),
}
