"""The emergency planner's pages."""
