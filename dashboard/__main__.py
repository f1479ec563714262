"""``python -m dashboard`` is the ``mingjian`` command."""

from dashboard.command import main

main()
