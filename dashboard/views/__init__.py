"""One short view per page."""
