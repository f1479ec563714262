"""What a model is made of: a tree, a card or a scale, and its levels."""
