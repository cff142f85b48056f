"""Saying how and where a plug-in failed."""

import contextlib
import dis
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.policies.plugins import sources

_LONGEST_CAUSE = 300


class PluginError(CrescentError):
    """A plug-in failed on `deal`. `finished` holds the outcomes of the batch's earlier deals."""

    def __init__(self, message: str, deal: int | None = None, finished: Any = ()) -> None:
        super().__init__(message)
        self.deal = deal
        self.finished = finished


@contextlib.contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        # Standard output is for results, which a stray print would corrupt.
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except BaseException as error:
        pass_on_ctrl_c(error)
        raise InputError(f"cannot load {name.rstrip(':')}: {describe_failure(error)}") from error


def pass_on_ctrl_c(error: BaseException) -> None:
    """Raises a real interrupt again. All else is a plug-in's failure: `sys.exit` or its own `raise` too."""
    if isinstance(error, KeyboardInterrupt) and (trace := error.__traceback__):
        while trace.tb_next:
            trace = trace.tb_next
        frame = trace.tb_frame
        raised = dis.opname[frame.f_code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"
        if not (raised and sources.is_plugin_frame(frame)):
            raise error


def describe_failure(error: BaseException) -> str:
    """An exception on one line, with the last place in the plug-in's own code that it passed."""
    cause = " ".join(re.sub(rf"{sources.PREFIX}\w+\.?", "", str(error)).split())[:_LONGEST_CAUSE]
    text = f"{type(error).__name__}: {cause}" if cause else type(error).__name__
    place = plugin_place(traceback.walk_tb(error.__traceback__))
    return f"{text} ({place})" if place else text


def plugin_place(frames: Iterable[tuple[FrameType, int]]) -> str | None:
    """The last place in a plug-in's own code, among frames and their line numbers."""
    places = [
        f"{Path(frame.f_code.co_filename).name}, line {line}, in {frame.f_code.co_name}"
        for frame, line in frames
        if sources.is_plugin_frame(frame)
    ]
    return places[-1] if places else None
