"""Where a command's result goes."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from crescent_cli.errors import CrescentError, InputError


@contextmanager
def results(out: Path | None) -> Iterator[TextIO]:
    """Standard output, or the file `out`. Enter it before the work, so that a bad path costs nothing.

    An existing file is replaced only once the new one is whole.
    """
    if out is None or str(out) == "-":
        yield sys.stdout
        return
    if out.is_dir():
        raise InputError(f"--out {out} is a folder: give a file name")
    # A device or a pipe, such as /dev/stdout, cannot be replaced.
    in_place = out.exists() and not out.is_file()
    target = out if in_place else out.resolve()
    draft = target if in_place else target.with_name(f".crescent-{os.getpid()}.tmp")
    try:
        stream = draft.open("w", encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}. Choose another --out") from error
    try:
        with stream:
            yield stream
        if not in_place:
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CrescentError(f"cannot finish writing {out}: {error.strerror}") from error
    finally:
        if not in_place:
            draft.unlink(missing_ok=True)
