"""Where a command's result and its warnings go."""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TextIO

import click

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.runs.signals import Interrupted, Signals

# What an encoding lacks, such as the stray bytes of a file's name, is written as an escape.
_ESCAPING = "backslashreplace"


class StandardOutputError(Exception):
    """Standard output takes no more. It is no `OSError`, so that nothing blames another file for it."""


class _Redirected(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            raise StandardOutputError(f"cannot write to standard output: {error.strerror}") from error


def prepare_standard_streams() -> None:
    """Makes redirected output the bytes that `--out` would write, and stands in for any closed stream."""
    # Each stand-in takes the lowest free descriptor, which is its own, so no later file can land there.
    for name, mode, access in (
        ("stdin", "r", os.O_RDONLY),
        ("stdout", "w", os.O_RDONLY),  # writing a result must still fail
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, errors=_ESCAPING, closefd=False))
    if not isinstance(stream := sys.stdout, io.TextIOWrapper):
        return
    if stream.isatty():
        stream.reconfigure(errors=_ESCAPING)
    else:
        buffer = io.BufferedWriter(_Redirected(stream.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(buffer, "utf-8", _ESCAPING, "", line_buffering=stream.write_through)


def discard_standard_output() -> None:
    """After a failed write, so that Python does not complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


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
    try:
        with ExitStack() as stack:
            try:
                stream = stack.enter_context(_whole_file(out))
            except OSError as error:
                raise InputError(f"cannot write {out}: {error.strerror}. Choose another --out") from error
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CrescentError(f"cannot finish writing {out}: {error.strerror}") from error


def write_lines(path: Path, text: str) -> None:
    """As `results` would, but any failure is an `OSError`."""
    with _whole_file(path) as stream:
        print(text, file=stream)


@contextmanager
def _whole_file(path: Path) -> Iterator[TextIO]:
    # A device or a pipe, such as /dev/stdout, cannot be replaced.
    in_place = path.exists() and not path.is_file()
    # A file with no name leaves nothing behind, however this process ends.
    with (
        path.open("wb") if in_place else tempfile.TemporaryFile(dir=path.resolve().parent) as data,
        io.TextIOWrapper(data, "utf-8", _ESCAPING, newline="") as stream,
    ):
        yield stream
        if not in_place:
            stream.seek(0)
            _replace(path.resolve(), data)


def _replace(target: Path, contents: IO[bytes]) -> None:
    """In one step, with the mode of any file that is there."""
    draft = target.with_name(f".crescent-{os.getpid()}.tmp")
    with Signals() as signals:
        try:
            with draft.open("wb") as stream:
                with suppress(OSError):  # there is none, or the file system has no modes
                    shutil.copymode(target, draft)
                shutil.copyfileobj(contents, stream)
            signals.check()
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def runs_to_read(paths: Iterable[Path], **targets: Path | None) -> list[Path]:
    """These, or else the latest. No option's target may be inside one."""
    from crescent_cli.runs.storage.files import MANIFEST
    from crescent_cli.runs.storage.latest import latest_run

    runs = list(paths) or [latest_run()]
    for run in (path for path in runs if (path / MANIFEST).exists()):
        for option, target in targets.items():
            check_outside(run, f"--{option}", target)
    return runs


def check_outside(run: Path, option: str, target: Path | None) -> None:
    """Refuses a target inside a run: pandas cannot read a folder that holds anything but parts."""
    if target and str(target) != "-" and target.resolve().is_relative_to(run.resolve()):
        raise InputError(
            f"{option} {target} is inside the run {run}, which pandas could then no longer read. "
            "Choose a place outside it"
        )


@contextmanager
def saying_how_to_go_on() -> Iterator[None]:
    """For a command that resumes after Ctrl-C."""
    try:
        yield
    except Interrupted as interruption:
        click.echo(interruption, err=True)
        raise click.Abort from None


def warn(*warnings: str) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)


def width_of(stream: TextIO) -> int | None:
    return shutil.get_terminal_size().columns if stream.isatty() else None
