"""One tree structure for CART and ID3: routing, rules, pruning and drawing."""

from pipelines.trees.tree import Node, Tree

__all__ = ["Node", "Tree"]
