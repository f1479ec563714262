"""The workspace on disk: its tables, migrations, password and backups."""
