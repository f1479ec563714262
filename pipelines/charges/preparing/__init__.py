"""What training needs first: the split, the words, and the primer."""
