"""From graded drills to a rule: screening, bins, ID3, the points card and cross-validation."""
