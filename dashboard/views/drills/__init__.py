"""The emergency planner's pages."""

from dashboard.page import Page
from pipelines.i18n import Message

PAGES = {
    "drill-model": Page(Message("1. Set up grading"), "drills.setup"),
    "drill-grade": Page(Message("2. Evaluate a drill"), "drills.evaluate"),
    "drill-file": Page(Message("3. Grade a file"), "drills.batch"),
    "drill-register": Page(Message("4. Drill register"), "drills.register"),
}
