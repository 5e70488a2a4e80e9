"""Drawing a network's output over a rectangle of two-dimensional inputs."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from melonnet.core.layer import Array

SIDE = 61  # points along each edge
# Pale versions of the two classes' colours, so that their markers stand out.
SHADES = LinearSegmentedColormap.from_list("classes", ["#eeb184", "white", "#85bbdc"])


class Plane:
    """Evaluate a model on `points`, of shape (n, 2), and pass the result to `shade`."""

    def __init__(self, across: tuple[float, float], up: tuple[float, float]) -> None:
        self.extent = (*across, *up)
        self.mesh = np.meshgrid(np.linspace(*across, SIDE), np.linspace(*up, SIDE))
        self.points = np.stack(self.mesh, axis=-1).reshape(-1, 2)

    def shade(self, ax: Axes, outputs: Array) -> None:
        """Orange for 0, white for ½ and blue for 1, with a line at ½."""
        grid = outputs.reshape(SIDE, SIDE)
        ax.imshow(
            grid,
            SHADES,
            vmin=0,
            vmax=1,
            extent=self.extent,
            origin="lower",
            aspect="auto",
            interpolation="bilinear",
            interpolation_stage="rgba",
        )
        # An output that is ½ everywhere has no boundary, only rounding noise.
        if grid.min() < 0.499 and grid.max() > 0.501:
            ax.contour(*self.mesh, grid, [0.5], colors="black", linewidths=1.2)
        ax.set(xlim=self.extent[:2], ylim=self.extent[2:])
