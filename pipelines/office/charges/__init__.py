"""Charges at an office: the work in progress, the notes on single cases, and its decided cases."""
