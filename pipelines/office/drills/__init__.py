"""An office's drills: the work in progress, saved evaluations, and the register."""
