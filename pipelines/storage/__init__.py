"""Model files and the workspace."""
