"""The shipped charge model and the small files that go with it."""
