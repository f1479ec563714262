"""Model files, and opening and writing any file safely."""
