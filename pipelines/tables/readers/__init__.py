"""One reader for each format. Each turns a file into grids of text, as the user sees them."""
