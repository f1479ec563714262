"""The drill documents: blank sheets for evaluators, the evaluation report, and the yearly summary."""
