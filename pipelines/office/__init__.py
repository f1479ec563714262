"""What an office has: its models, people, drills and decisions, and the workspace that keeps them."""
