"""Results in words: the reasons for a score, and what a model says about itself."""
