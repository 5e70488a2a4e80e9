"""The `melonnet` command: headless runs, JupyterLab and handouts."""
