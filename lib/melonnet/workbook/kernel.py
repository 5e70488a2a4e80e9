"""The kernel that the workbook runs on."""

from jupyter_client.kernelspec import KernelSpecManager


class OwnKernel(KernelSpecManager):
    """Makes "python3" this interpreter, whatever else is installed under that name."""

    def _kernel_dirs_default(self) -> list[str]:
        return []  # with nowhere to search, Jupyter falls back on `sys.executable`
