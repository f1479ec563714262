"""Risk: from a roster to a tree or a points card, checked, and from those to scored people."""
