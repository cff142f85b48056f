"""Charts with their captions, and how they are handed over: as figures, or as files."""

import tempfile
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.reports.charts.fonts import add_fonts
from crescent_cli.reports.charts.style import WIDE, add_caption, save, styled


class Chart(NamedTuple):
    name: str
    """Safe as a file name and as an id in a page."""
    figure: Figure
    caption: str


def check_folder(folder: Path) -> None:
    """Makes sure, before any work, that charts can be saved in `folder`, which need not exist yet."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"cannot save charts in {folder}: {error.strerror}. Choose another --plots"
        ) from error


@styled()
def captioned(draw: Callable[[float], Iterable[Chart]]) -> dict[str, Figure]:
    """The charts as they stand alone, by name. `draw` takes their width."""
    charts = list(draw(WIDE))
    for chart in charts:
        add_caption(chart.figure, chart.caption)
    return {chart.name: chart.figure for chart in charts}


def figures(draw: Callable[[float], Iterable[Chart]]) -> dict[str, Figure]:
    """The same for a caller in Python, with fonts that have the labels' letters."""
    charts = captioned(draw)
    for warning in add_fonts(charts.values()):
        warnings.warn(warning, stacklevel=4)
    return charts


def save_charts(figures: dict[str, Figure], folder: Path, suffix: str) -> None:
    for name, figure in figures.items():
        path = folder / f"{name}.{suffix}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            save(figure, path)
        except OSError as error:
            raise CrescentError(f"cannot write {path}: {error.strerror}") from error
