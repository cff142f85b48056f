"""Getting a player's kernels compiled once on a machine."""

import importlib
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, ExitStack, suppress

from crescent_cli.policies.players import Player

_THREAD_NAME = "crescent-compiler"
_BLAS = "scipy.linalg.cython_blas"


class _NotCompiledError(Exception):
    pass


def prepare(players: Iterable[Player], notify: Callable[[], None]) -> None:
    """Compiles or loads kernels, on a thread, because Ctrl-C has to wait for LLVM in the main one."""
    done: Future[None] = Future()

    def work() -> None:
        try:
            with _when_compiling(notify):
                for player in players:
                    player.prepare()
        except BaseException as error:
            done.set_exception(error)
        else:
            done.set_result(None)

    thread = threading.Thread(target=work, name=_THREAD_NAME, daemon=True)
    thread.start()
    while not wait([done], timeout=0.1).done:
        pass  # Windows does not interrupt an endless wait.
    thread.join()
    done.result()


def still_compiling() -> bool:
    """Whether an interrupted `prepare` has left its thread at work."""
    return any(thread.name == _THREAD_NAME for thread in threading.enumerate())


def load_if_compiled(player: Player) -> bool:
    """Prepares a player only if that needs no compiling, and says whether it did."""

    def refuse() -> None:
        raise _NotCompiledError

    with suppress(_NotCompiledError), _when_compiling(refuse):
        player.prepare()
        return True
    return False


def prepare_in_turn(player: Player) -> None:
    """For a cluster's workers: one on each machine compiles, and the others wait and load the result."""
    import filelock
    import platformdirs

    if load_if_compiled(player):
        return
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # with no lock to be had, each compiles for itself
            folder = platformdirs.user_cache_path("crescent", ensure_exists=True)
            stack.enter_context(filelock.FileLock(folder / "compiling.lock"))
        player.prepare()


def _when_compiling(notify: Callable[[], None]) -> AbstractContextManager[None]:
    """Imports numba. Its look for BLAS, which no kernel uses, would add a fifth to the start-up."""
    from crescent_cli.engine.native.jit import when_compiling

    if _BLAS not in sys.modules:
        sys.modules[_BLAS] = None  # type: ignore[assignment]
        try:
            with suppress(ImportError):
                importlib.import_module("numba.np.arraymath")
        finally:
            del sys.modules[_BLAS]
    return when_compiling(notify)
