"""What planners and evaluators write: checklists, cells, sheets and event logs."""
