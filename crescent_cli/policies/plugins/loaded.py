"""A plug-in as one process has loaded it, kept apart from other plug-ins and from its own earlier deals.

The modules that it imports from its author, and its changes to `sys.path`, are in place only while it runs.
So two plug-ins may each have a `helpers.py`, however they import it.
"""

import contextlib
import importlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.policies.plugins.generators import DealRandom, generators_restored, seed_generators
from crescent_cli.policies.plugins.inputs import Inputs, Reads, note_reads_in
from crescent_cli.policies.plugins.sources import PREFIX, SnapshotFinder, is_own_file, is_reserved
from crescent_cli.policies.plugins.state import State
from crescent_cli.text import listed

_FREE_CHECKING_SECONDS, _CHECKING_SHARE = 1.0, 0.05
"""A plug-in with a huge table is checked for state only as often as fits in this share of its time."""


class UnrepeatableError(InputError):
    """A plug-in's play depends on more than the deal, in a way that cannot be put right."""


class Observed(NamedTuple):
    """What a worker has seen a plug-in do."""

    inputs: Inputs
    state: str
    """What it carries from deal to deal, if anything, in words."""


class Loaded:
    """`run` gives the plug-in's class, from its source or its pickle."""

    _usual_path: list[str]
    _usual_folder: str
    _modules_when_loaded: set[str]

    def __init__(
        self,
        name: str,
        run: Callable[[], Any],
        folder: Path,
        finder: SnapshotFinder | None,
        home: Path | None,
    ) -> None:
        self._name = name
        self._run = run
        self._finder = finder
        self._home = home
        self._reads = Reads(folder)
        self._path = sys.path.copy()
        self._modules: dict[str, ModuleType] = {}
        self._hidden: dict[str, ModuleType] = {}
        self._known_modules: set[str] = set()
        self._imported_late: set[str] = set()
        self._kept_state = ""
        self._baseline: State | None = None
        self._began = time.monotonic()
        self._checking_seconds = 0.0
        self.checked = False
        """Whether its state has been checked after some deal."""
        self.cls: Any = None
        # A caller's own Python may have imported the same helpers, before an edit or with changes of its own.
        with _hiding(_own_modules(list(sys.modules))):
            self._restart()

    @property
    def observed(self) -> Observed:
        return Observed(self._reads.inputs(), self._kept_state)

    # ---- Taking turns

    @contextlib.contextmanager
    def _in_place(self) -> Iterator[None]:
        before = _running
        switch_to(self)
        try:
            yield
        finally:
            switch_to(before)

    def _enter(self) -> None:
        self._usual_path = sys.path
        sys.path = self._path
        for name, module in self._modules.items():
            if name in sys.modules:
                self._hidden[name] = sys.modules[name]
            sys.modules[name] = module
        if len(self._known_modules) != len(sys.modules):
            self._known_modules = set(sys.modules)
        if self._finder:
            sys.meta_path.insert(0, self._finder)
        if self._home:
            self._usual_folder = os.getcwd()
            os.chdir(self._home)

    def _leave(self) -> None:
        if self._home:
            os.chdir(self._usual_folder)
        if self._finder:
            sys.meta_path.remove(self._finder)
        if len(self._known_modules) != len(sys.modules):
            self._modules |= _own_modules(list(set(sys.modules) - self._known_modules))
        for name in self._modules:
            sys.modules.pop(name, None)
        if self._hidden:
            sys.modules.update(self._hidden)
            self._hidden = {}
        self._path = sys.path
        sys.path = self._usual_path

    # ---- Starting each deal as it was loaded

    def begin_deal(self) -> bool:
        """Returns whether `cls` may be another class than it was for the last deal."""
        if not self._kept_state and self._baseline is not None:
            return False
        switch_to(None)
        if self._kept_state:
            self._restart()
        else:
            self._baseline = self._state()
        return True

    def must_play_again(self) -> bool:
        """Whether the deals since the last call may have seen each other. If so, those from now on cannot.

        Call this while no plug-in is running.
        """
        if self._kept_state or self._baseline is None or not self._can_afford_a_check():
            return False
        if late := self._modules.keys() - self._modules_when_loaded - self._imported_late:
            self._imported_late |= late  # they have been used already, so there is nothing to compare with
            self._restart()
            return True
        before = self._baseline
        now = self._state()
        self.checked = True
        if now.digest == before.digest:
            return False
        changed = now.changed_since(before)
        what = listed(changed) or "a closure or a default argument"
        if now.has_drawn_since(before):
            raise UnrepeatableError(
                f"{self._name} draws from a random generator of its own, in {what}, so each deal would "
                "depend on those before it. Use the `rng` that a policy is given, or a strategy's `self.rng`"
            )
        self._restart()
        # Unpickling a class for a second time sets its attributes again, but removes none.
        if not self._finder and (left := set(changed) & set(self._state().changed_since(before))):
            raise UnrepeatableError(
                f"{self._name} keeps state in {listed(sorted(left))}, so each deal would depend on those "
                "before it. Keep it on `self`"
            )
        self._kept_state = what
        return True

    def _can_afford_a_check(self) -> bool:
        allowed = _FREE_CHECKING_SECONDS + _CHECKING_SHARE * (time.monotonic() - self._began)
        return not self.checked or self._checking_seconds < allowed

    def _state(self) -> State:
        began = time.monotonic()
        with self._in_place():
            own = {"__main__", *self._modules}
            state = State([self.cls, *self._modules.values()], own.__contains__)
        self._checking_seconds += time.monotonic() - began
        return state

    def _restart(self) -> None:
        self._modules = {}
        self._known_modules = set()
        self._baseline = None
        self._path = list(dict.fromkeys(self._path))
        # Whatever it draws as it loads must be the same in every worker.
        with self._in_place(), generators_restored():
            seed_generators(DealRandom(0))
            self.cls = self._run()
            for name in sorted(self._imported_late):
                with contextlib.suppress(Exception):  # it will meet the same fault when it imports that
                    importlib.import_module(name)
        self._modules_when_loaded = set(self._modules)


_running: Loaded | None = None  # setting a class's attribute this often would slow all use of the class


def switch_to(loaded: Loaded | None) -> None:
    """Puts one plug-in's imports in place, or nobody's."""
    global _running
    if _running is not loaded:
        if _running:
            _running._leave()
        _running = loaded
        note_reads_in(loaded._reads if loaded else None)
        if loaded:
            loaded._enter()


def _own_modules(names: list[str]) -> dict[str, ModuleType]:
    return {name: sys.modules[name] for name in names if _is_own(name, sys.modules.get(name))}


def _is_own(name: str, module: object) -> bool:
    """Compiled modules are left alone, since few can be loaded twice."""
    if name.startswith(PREFIX):
        return True
    if type(module) is not ModuleType or is_reserved(name.partition(".")[0]):
        return False
    file = vars(module).get("__file__")
    if file is None:  # a folder with no `__init__.py`
        return any(map(is_own_file, _folders_of(module)))
    return isinstance(file, str) and file.endswith(".py") and is_own_file(file)


def _folders_of(module: ModuleType) -> list[str]:
    with contextlib.suppress(KeyError, TypeError):  # its parent package may have gone
        return list(vars(module).get("__path__", ()))
    return []


@contextlib.contextmanager
def _hiding(modules: dict[str, ModuleType]) -> Iterator[None]:
    for name in modules:
        del sys.modules[name]
    try:
        yield
    finally:
        sys.modules.update(modules)
