"""The risk job as an office does it: work in progress, who is in a roster, and their assessments."""
