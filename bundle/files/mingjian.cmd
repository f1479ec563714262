@"%~dp0python\python.exe" -m dashboard %*
