"""Before learning: the outcome, who is listed twice, and which columns may be used."""
