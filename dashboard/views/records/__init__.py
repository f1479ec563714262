"""The Records page: what the workspace holds, and its safekeeping."""
