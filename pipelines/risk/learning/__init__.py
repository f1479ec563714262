"""From training rows to a tree or a points card."""
