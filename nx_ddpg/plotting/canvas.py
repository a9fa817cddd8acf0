"""What all pictures share: axes, points coloured by class, and a legend."""

from typing import TYPE_CHECKING, Any, ForwardRef

import numpy as np

from nx_ddpg._utils.arrays import Floats
from nx_ddpg.io.formats.appearance import UNLABELLED
from nx_ddpg.plotting.classes import MAX_NAMED_CLASSES, Classes, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
else:
    Axes = ForwardRef("matplotlib.axes.Axes")

#: More marks than this are stored as pixels, so that a PDF or SVG still opens quickly.
MAX_VECTOR_MARKS = 20_000


def pyplot() -> Any:
    try:
        from matplotlib import pyplot
    except ImportError:
        raise ImportError("plots need matplotlib: pip install 'nx-ddpg[plot]'") from None
    return pyplot


def new_axes(ax: Axes | None, size: tuple[float, float] = (7.5, 6)) -> Axes:
    return pyplot().subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def literal(name: Any) -> str:
    """Return a name that matplotlib shows as it is, without reading ``$x$`` as a formula."""
    return shortened(name).replace("$", r"\$")


def scatter(ax: Axes, xy: Floats, classes: Classes) -> None:
    """Draw a dot for each node, in its class's colour, and smaller the more there are."""
    # Unlabelled dots go underneath, so that a few seeds are not hidden.
    order = np.argsort(classes.of_node >= 0, kind="stable")
    ax.scatter(
        xy[order, 0],
        xy[order, 1],
        s=np.clip(15_000 / max(len(xy), 1), 1, 50),
        c=classes.node_colors()[order].tolist(),
        linewidths=0,
        zorder=3,
        rasterized=len(xy) > MAX_VECTOR_MARKS,
    )


def class_legend(ax: Axes, classes: Classes) -> None:
    from matplotlib.lines import Line2D

    if not 0 < len(classes.names) <= MAX_NAMED_CLASSES:
        return
    entries = list(zip(map(literal, classes.names), classes.colors, strict=True))
    entries += [("no label", UNLABELLED)] * bool((classes.of_node < 0).any())
    ax.legend(
        [Line2D([], [], marker="o", linestyle="", color=color) for _, color in entries],
        [name for name, _ in entries],
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
        fontsize="small",
        handletextpad=0.2,
    )
