"""From observations to points, grades and targets."""
