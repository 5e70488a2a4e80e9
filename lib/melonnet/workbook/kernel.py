"""The kernel that the workbook runs on."""

from typing import Any

from jupyter_client.kernelspec import KernelSpecManager


class OwnKernel(KernelSpecManager):
    """Makes "python3" this interpreter, whatever else is installed under that name."""

    def __init__(self, **options: Any) -> None:
        # With nowhere to search, Jupyter falls back on `sys.executable`.
        super().__init__(kernel_dirs=[], **options)
