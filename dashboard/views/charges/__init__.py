"""The pages for charges."""
