# It takes minutes and needs Wine, so it runs only when it is named: pytest tests/integration/test_windows.py
collect_ignore = ["test_windows.py"]
