"""The web server around the pages: starting it, who gets in, and downloads."""
