"""The default model: linear scores on character pairs, which a small ranker turns into probabilities."""
