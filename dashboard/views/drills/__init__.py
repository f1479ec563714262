"""The emergency planner's pages."""

from dashboard.page import Page
from pipelines.i18n import Message

PAGES = {
    "drill-model": Page(Message("1. Set up grading"), "drills.setup"),
    "drill-grade": Page(Message("2. Grade a drill"), "drills.grade"),
}
