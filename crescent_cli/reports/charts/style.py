"""How charts look, and how they are saved. Nothing here touches pyplot or the caller's own settings."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from crescent_cli.reports.tabular import fold

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
BLUE, ORANGE = COLOURS[:2]
GREY = "#767676"
INK = "#222222"

# Lengths are in inches.
WIDE = 9.0
NARROW = 4.2
"""A chart this wide can still be read when it is scaled to a phone."""

MARGINS = 0.95
"""What a title and an axis take."""

CHARACTER_WIDTH = 0.085
LINE_HEIGHT = 0.17
_TITLE_SCALE = 1.3
_MAX_LINES = 8

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#bbbbbb",
    "axes.labelcolor": INK,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.titlesize": 11,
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


def new_figure(title: str, height: float, width: float = WIDE) -> Figure:
    """A titled figure. A title that takes several lines adds to its height."""
    title = as_text(title, width / _TITLE_SCALE)
    height += _TITLE_SCALE * LINE_HEIGHT * title.count("\n")
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title, x=0.01, horizontalalignment="left")
    return figure


def new_chart(title: str, height: float, width: float = WIDE) -> tuple[Figure, Axes]:
    """A titled figure with one pair of axes."""
    figure = new_figure(title, height, width)
    return figure, figure.add_subplot()


def add_caption(figure: Figure, caption: str) -> None:
    """Writes under a chart what a page would say beside it."""
    caption = as_text(caption, figure.get_figwidth())
    figure.set_figheight(figure.get_figheight() + LINE_HEIGHT * (caption.count("\n") + 1.5))
    figure.supxlabel(caption, x=0.01, horizontalalignment="left", fontsize="small", color=GREY)


def as_text(name: str, width: float) -> str:
    """A name folded onto a few lines of this width, which matplotlib will not read as mathematics."""
    lines = fold(name, int(width / CHARACTER_WIDTH), indent="")
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES - 1 :] = ["..."]
    return "\n".join(lines).replace("$", r"\$")


def most_lines(texts: Sequence[str]) -> int:
    return max(text.count("\n") + 1 for text in texts)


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
