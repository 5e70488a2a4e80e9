"""Open a workbook in JupyterLab."""

import os
from collections.abc import Sequence
from pathlib import Path

from jupyterlab.labapp import LabApp

from melonnet.language import current_language
from melonnet.workbook.catalog import START_PAGE


def launch(folder: Path, options: Sequence[str]) -> None:
    """Serve `folder` until Ctrl-C. Jupyter's token and loopback defaults stay on."""
    # Further layers of settings, so that an administrator's and the user's still count.
    layers = [os.environ.get("JUPYTER_CONFIG_PATH")]
    for name in ("config", f"config_{current_language()}"):
        layers.append(str(Path(__file__).with_name(name)))
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, layers))
    # A workspace of its own leaves the tabs of the user's other projects alone.
    page = "/lab/workspaces/melonnet"
    if (folder / START_PAGE).is_file():
        page += f"/tree/{START_PAGE}"
    arguments = [
        f"--ServerApp.root_dir={folder}",
        "--ServerApp.kernel_spec_manager_class=melonnet.workbook.kernel.OwnKernel",
        f"--LabApp.default_url={page}",
        "--LabApp.extension_manager=readonly",  # the default one queries PyPI
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        arguments.append("--allow-root")  # containers often have no other user
    LabApp.launch_instance([*arguments, *options])
