"""The probation officer's pages."""
