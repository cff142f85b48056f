"""Classes passed from Python, above all those of a notebook, which have no file."""

import importlib
import sys
import threading

import numpy as np
import pytest
from plugin_kit import TO_FOUNDATION, player, player_for_row, rows, rows_in_another_process, write

from crescent_cli import Board, InputError, Policy, Rules
from crescent_cli.policies.plugins.fingerprint import Fingerprint

CELL = """
import dataclasses, enum, functools
from crescent_cli import Policy, parameter

LIMIT = 3
KINDS = {"foundation", "pile"}

class Mood(enum.Enum):
    BOLD = 0

@dataclasses.dataclass
class Plan:
    extra: int = 0

@functools.singledispatch
def unused(x): pass

def limit(depth=0):
    return limit(depth - 1) if depth else LIMIT + Plan().extra + Mood.BOLD.value

class Mine(Policy):
    patience: int = parameter(1, "Unused.")

    @property
    def allowed(self):
        return limit()

    def choose(self, board, rng):
        moves = [move for move in board.legal_moves if move.kind in KINDS]
        return moves[0] if moves and len(board.history) < self.allowed else None
"""


def run_cell(source, filename="<cell 1>"):
    namespace = {"__name__": "__main__"}
    exec(compile(source, filename, "exec"), namespace)
    return namespace


def version(source, filename="<cell 1>"):
    return player(run_cell(source, filename)["Mine"]).policy_version


@pytest.fixture
def importable(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("my_module", None)


def test_a_notebook_class_plays_in_a_worker():
    mine = player(run_cell(CELL)["Mine"])
    assert mine.policy == "__main__:Mine:patience=1,move_limit=2000"
    assert rows_in_another_process(mine) == rows(mine)


def test_running_a_cell_again_keeps_the_version():
    assert version(CELL) == version("\n\n# moved down\n" + CELL, "<cell 7>")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("moves[0]", "moves[-1]"),
        ("LIMIT = 3", "LIMIT = 4"),
        ('"foundation", "pile"', '"foundation"'),
        ("return limit()", "return -limit()"),
        ("depth=0", "depth=1"),
        ("extra: int = 0", "extra: int = 1"),
        ("BOLD = 0", "BOLD = 1"),
    ],
)
def test_editing_anything_that_the_class_uses_changes_the_version(old, new):
    assert version(CELL.replace(old, new)) != version(CELL)


@pytest.mark.parametrize(
    ("setup", "use"),
    [
        ("VALUE = types.MappingProxyType({'n': 1})", "VALUE['n']"),
        ("VALUE = {'n': 1}.values()", "max(VALUE)"),
        ("VALUE = collections.OrderedDict(n=1).items()", "dict(VALUE)['n']"),
        ("VALUE = memoryview(bytes([1]))", "VALUE[0]"),
        ("VALUE = Box(1).decorated", "VALUE()"),
        ("VALUE = functools.update_wrapper(functools.partial(Box, 1), limit)", "VALUE().n"),
        ("VALUE = functools.update_wrapper(Box(1), limit)", "VALUE.n"),
        ("def VALUE(): pass\nVALUE.n = 1", "VALUE.n"),
        ("VALUE = types.ModuleType('settings')\nVALUE.n = 1", "VALUE.n"),
    ],
)
def test_every_kind_of_value_that_it_names_counts(setup, use):
    box = """
import collections, types
class Box:
    def __init__(self, n): self.n = n
    @functools.cache
    def decorated(self): return self.n
"""
    cell = CELL.replace("LIMIT +", f"{use} +") + box
    assert version(cell + setup) == version(cell + setup) != version(cell + setup.replace("1", "2"))


def test_a_module_from_a_folder_added_to_the_path_counts_as_it_is_in_memory(importable, monkeypatch):
    write("lib/my_module.py", "LIMIT = 2")
    monkeypatch.syspath_prepend("lib")
    cell = CELL.replace("LIMIT +", "my_module.LIMIT +") + "import my_module"
    before = version(cell)
    sys.modules["my_module"].LIMIT = 1
    assert version(cell) != before


def test_an_instance_takes_numpys_values():
    class Waits(Policy):
        patient: bool = True
        turns: int = 1
        choose = None

    mine = player(Waits(patient=np.False_, turns=np.int8(2)))
    assert mine.policy.endswith("Waits:patient=false,turns=2,move_limit=2000")


def test_playing_leaves_the_class_and_its_version_alone():
    notebook = run_cell(CELL)
    before = player(notebook["Mine"])
    played = rows(before)
    assert player(notebook["Mine"]).policy_version == before.policy_version
    notebook["LIMIT"] = 1
    assert rows(player(notebook["Mine"])) != played


def test_a_notebook_class_takes_the_modules_beside_it_along(importable):
    cell = CELL.replace("LIMIT +", "my_module.LIMIT +") + "import my_module"
    write("my_module.py", "LIMIT = 2")
    mine = player(run_cell(cell)["Mine"])
    assert rows_in_another_process(mine) == rows(mine)
    sys.modules["my_module"].LIMIT = 1
    assert version(cell) != mine.policy_version


def test_an_imported_class_is_the_same_player_as_its_name(importable):
    write("my_module.py", CELL)
    by_class, by_name = player(importlib.import_module("my_module").Mine), player("my_module:Mine")
    assert (by_class.policy, by_class.policy_version) == (by_name.policy, by_name.policy_version)


def test_a_class_whose_file_has_changed_since_still_plays_as_itself(importable):
    write("my_module.py", TO_FOUNDATION)
    expected = rows(player("my_module:Mine"))
    imported = importlib.import_module("my_module").Mine
    write("my_module.py", TO_FOUNDATION.replace("foundation", "transfer"))
    assert rows_in_another_process(player(imported)) == expected
    assert player(imported).policy_version != player("my_module:Mine").policy_version


def test_an_instance_gives_its_parameters():
    assert player(run_cell(CELL)["Mine"](patience=5)).policy == "__main__:Mine:patience=5,move_limit=2000"


def test_an_instance_whose_state_would_be_lost_is_refused():
    class Mine(Policy):
        def __init__(self, depth=1):
            self.depth = depth

        def choose(self, board, rng):
            return None

    with pytest.raises(InputError, match="would lose this one's depth"):
        player(Mine(depth=5))


def test_a_class_that_cannot_travel_is_refused():
    class Mine(Policy):
        lock = threading.Lock()

    with pytest.raises(InputError, match="cannot send Mine to the workers"):
        player(Mine)


def test_something_else_is_refused():
    with pytest.raises(InputError, match="is not a policy"):
        player(lambda board, rng: None)


def test_a_stored_row_finds_its_class_in_this_python_but_no_other_version_of_it():
    class Local(Policy):
        depth: int = 1

        def choose(self, board, rng):
            return board.legal_moves[0] if len(board.history) < self.depth else None

    mine = player(Local(depth=2))
    assert rows(player_for_row(mine.policy, "when-stuck", mine.policy_version, "1", Rules())) == rows(mine)
    with pytest.raises(InputError):
        player_for_row(mine.policy, "when-stuck", "0" * 12, "1", Rules())


def test_our_own_objects_count_in_a_version_by_their_values():
    def digests():
        face_down = Board.deal(1, rules=Rules(face_down=True))
        values = [Rules(), Rules(face_down=True), Board.deal(1), Board.deal(2), face_down, face_down.view()]
        return [Fingerprint(value, lambda module: False).digest for value in values]

    assert digests() == digests() and len(set(digests())) == len(digests())
