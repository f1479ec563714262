@echo off
title Mingjian
if not exist "%~dp0python\python.exe" (
  echo 请先把整个压缩包解压出来，再从解压后的文件夹启动。
  echo Unzip the whole bundle first, then start it from the new folder.
  pause
  exit /b 1
)
echo 明鉴正在启动。使用期间请不要关闭本窗口；关闭本窗口即退出明鉴。
echo Mingjian is starting. Keep this window open while you work. Close it to stop.
"%~dp0python\python.exe" -m dashboard serve %*
if not "%errorlevel%"=="0" pause
