"""The pages for charges."""

from dashboard.page import Page
from pipelines.i18n import Message

PAGES = {
    "charges": Page(Message("Find the charges"), "charges.predict"),
    "charge-training": Page(Message("Your own cases"), "charges.train"),
}
