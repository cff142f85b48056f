"""How charts look, and how they are saved. Nothing here touches pyplot or the caller's own settings."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
BLUE, ORANGE = COLOURS[:2]
GREY = "#767676"
INK = "#222222"
WIDTH = 9.0
"""In inches."""

LABEL_WIDTH = 48
"""Characters on one line of a name."""

MAX_LABEL_LINES = 8

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#bbbbbb",
    "axes.labelcolor": INK,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.titlesize": 12,
    "figure.titleweight": "bold",
    "font.size": 10,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "text.color": INK,
    "text.usetex": False,
    "xtick.color": "#bbbbbb",
    "xtick.labelcolor": INK,
    "ytick.color": "#bbbbbb",
    "ytick.labelcolor": INK,
}


@contextmanager
def styled() -> Iterator[None]:
    """The style of every chart. Draw inside it, or use `@styled()` on the function that draws."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        yield


def new_chart(title: str, height: float) -> tuple[Figure, Axes]:
    """A titled figure with one pair of axes."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    figure.suptitle(as_text(title, 2 * LABEL_WIDTH - 10), x=0.01, horizontalalignment="left")
    return figure, figure.add_subplot()


def as_text(name: str, width: int = LABEL_WIDTH) -> str:
    """A name folded onto a few short lines, which matplotlib will not read as mathematics."""
    lines = textwrap.wrap(
        re.sub(r",(?=\w+=)", ", ", name), width, break_on_hyphens=False, max_lines=MAX_LABEL_LINES
    )
    return "\n".join(lines).replace("$", r"\$")


@styled()
def save(figure: Figure, path: Path) -> None:
    """Writes a PNG or an SVG, by the path's suffix. The same chart always gives the same bytes."""
    if path.suffix == ".svg":
        path.write_text(svg(figure, path.stem), encoding="utf-8")
    else:
        figure.savefig(path)


@styled()
def svg(figure: Figure, name: str) -> str:
    """An `<svg>` element. Its ids depend on `name`, so that several can share a page."""
    buffer = io.StringIO()
    with mpl.rc_context({"svg.hashsalt": name}):
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    document = buffer.getvalue()
    return re.sub(r'<g id="[\w.]+"', "<g", document[document.index("<svg") :])
