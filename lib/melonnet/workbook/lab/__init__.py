"""The workbook in JupyterLab."""
