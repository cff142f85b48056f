"""Loading plug-ins from files and modules, their versions, and their failures."""

import pickle
import shlex
import shutil
from pathlib import Path

import pytest
from plugin_kit import (
    HEADER,
    SEED,
    TO_FOUNDATION,
    player,
    player_for_row,
    rows,
    rows_in_another_process,
    write,
)

from crescent_cli import InputError, Rules
from crescent_cli.policies.players import make_players
from crescent_cli.policies.plugins.failures import PluginError

STOPS_EARLY = """
{imports}

class Mine(Policy):
    def choose(self, board, rng):
        {inner}
        return board.legal_moves[0] if len(board.history) < {moves} else None
"""


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def moves_made(policy):
    return len(policy.record(SEED, 0, Rules(reshuffles=0))[1])


def test_every_spelling_of_a_path_gives_one_player(tmp_path):
    write("my dir/mine.py", TO_FOUNDATION)
    paths = ["my dir/mine.py", "./my dir/../my dir/mine.py", tmp_path / "my dir/mine.py"]
    (only,) = make_players([f"{path}:Mine" for path in paths], [], Rules())
    assert only.policy == "my dir/mine.py:Mine:move_limit=2000"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_has_the_same_version(encoding):
    write("mine.py", TO_FOUNDATION + "# é\n")
    clean = player("mine.py:Mine").policy_version
    Path("mine.py").write_text(HEADER + TO_FOUNDATION + "# é\n", encoding=encoding, newline="\r\n")
    assert player("mine.py:Mine").policy_version == clean


def test_the_engine_is_part_of_the_version(monkeypatch):
    write("mine.py", TO_FOUNDATION)
    before = player("mine.py:Mine").policy_version
    monkeypatch.setattr("crescent_cli.version.ENGINE_VERSION", "next")
    assert player("mine.py:Mine").policy_version != before


@pytest.mark.parametrize(
    ("name", "sibling", "imports", "inner", "moves"),
    [
        ("a/mine.py", "a/limit.py", "import limit", "", "limit.N"),
        ("a/mine.py", "a/limit.py", "", "from limit import N", "N"),
        ("a/mine.py", "a/limit.py", "from . import limit", "", "limit.N"),
        ("a/mine.py", "a/deep/limit.py", "import deep.limit as limit", "", "limit.N"),
        ("a/mine.py", "a/deep/__init__.py", "from deep import *", "", "N"),
        ("a/mine.py", "a/limit.py", "import a.limit", "", "a.limit.N"),
        ("a/mine.py", "lib/limit.py", "import limit", "", "limit.N"),
        ("a.mine", "a/limit.py", "from .limit import N", "", "N"),
        ("a.mine", "a/__init__.py", "from a import N", "", "N"),
        ("a.mine", "limit.py", "import limit", "", "limit.N"),
    ],
)
def test_editing_an_imported_module_makes_a_new_version(name, sibling, imports, inner, moves, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "lib")
    write("a/mine.py", STOPS_EARLY.format(imports=imports, inner=inner, moves=moves))
    write(sibling, "N = 1")
    old = player(f"{name}:Mine")
    write("a/unrelated.py", "N = 0")
    assert player(f"{name}:Mine").policy_version == old.policy_version
    write(sibling, "N = 2")
    new = player(f"{name}:Mine")
    assert new.policy_version != old.policy_version
    assert (moves_made(new), moves_made(old)) == (2, 1)


@pytest.mark.slow
def test_a_worker_plays_the_source_as_it_was_when_the_run_began():
    write("a/mine.py", STOPS_EARLY.format(imports="", inner="from limit import N", moves="N"))
    write("a/limit.py", "N = 2")
    mine = player("a/mine.py:Mine")
    expected = rows(mine)
    write("a/limit.py", "N = 9")
    assert rows_in_another_process(mine) == expected != rows(player("a/mine.py:Mine"))
    shutil.rmtree("a")
    assert rows_in_another_process(mine) == expected


def test_a_file_may_be_named_like_a_library_that_it_imports():
    write("random.py", "import random\nassert random.Random\n" + TO_FOUNDATION)
    assert moves_made(player("random.py:Mine")) > 0


def test_a_stored_row_finds_its_player_and_never_runs_other_code():
    write("mine.py", TO_FOUNDATION)
    mine = player("mine.py:Mine:move_limit=7", "opening:count=2")
    row = mine.policy, mine.reshuffle_strategy, mine.policy_version, mine.strategy_version
    assert rows(player_for_row(*row, Rules())) == rows(mine)
    write("mine.py", TO_FOUNDATION + "open('ran', 'w').close()")
    with pytest.raises(InputError, match=f"played by version {mine.policy_version}"):
        player_for_row(*row, Rules())
    assert not Path("ran").exists()


def test_prints_stay_out_of_the_results(capsys):
    write(
        "mine.py", "print('loading')\n" + STOPS_EARLY.format(imports="", inner="print('thinking')", moves=1)
    )
    rows(player("mine.py:Mine"))
    out, err = capsys.readouterr()
    assert out == "" and "loading" in err and "thinking" in err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("", "absent.py:Mine", "absent.py does not exist"),
        ("", "absent.module:Mine", "cannot find the source of the module absent.module"),
        ("", "x" * 5000 + ".py:Mine", "plug-in xxx"),
        ("", "__main__:Mine", "defined in a notebook or a script"),
        (TO_FOUNDATION, "mine.py", "name a class after a colon. It has Mine"),
        (TO_FOUNDATION, "mine.py:Nine", "no such class. It has Mine"),
        ("class Mine(Policy)\n", "mine.py:Mine", r"syntax error .*mine.py, line 2"),
        ("\0", "mine.py:Mine", "mine.py"),
        ("import no_such_thing", "mine.py:Mine", r"No module named 'no_such_thing' \(mine.py, line 2"),
        ("import sys; sys.exit(0)", "mine.py:Mine", "SystemExit: 0"),
        ("raise ValueError('two\\nlines')", "mine.py:Mine", "ValueError: two lines"),
        ("class Mine: pass", "mine.py:Mine", "subclass crescent_cli.Policy"),
        ("Mine = 3", "mine.py:Mine", "subclass crescent_cli.Policy"),
        ("class Mine(Policy): pass", "mine.py:Mine", "no method choose"),
        ("class Mine(ReshuffleStrategy): pass", "mine.py:Mine", "give it to --reshuffle-strategy"),
        (TO_FOUNDATION + "    depth: int = 'deep'", "mine.py:Mine", "the default of depth in Mine"),
    ],
    ids=lambda value: value[:20],
)
def test_a_plugin_that_cannot_load_is_refused_in_one_line(source, name, message):
    write("mine.py", source)
    with pytest.raises(InputError, match=message) as refusal:
        player(name)
    assert "\n" not in str(refusal.value)


FAILS_ON_DEAL_2 = f"""
import sys

def is_fatal(board):
    return board.piles == Board.deal(2, seed={SEED}).piles

class Mine(Policy):
    def choose(self, board, rng):
        if is_fatal(board):
            {{failure}}

class Timing(ReshuffleStrategy):
    def should_reshuffle(self, board, stuck):
        return is_fatal(board) and 1 / 0
"""


@pytest.mark.parametrize("strategy", ["when-stuck", "lookahead"])
@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("return {}['key']", "KeyError: 'key' (mine.py, line 11, in choose)"),
        ("sys.exit(0)", "SystemExit: 0"),
        ("return Move(1, 1)", "illegal move 1-1 (a card must move to another place)"),
        ("return Move(0, 1)", "there is no pile or foundation 0"),
        ("return RESHUFFLE", "only the strategy reshuffles"),
        ("return [board.legal_moves[0], 'reshuffle']", "only the strategy reshuffles"),
        ("return 'onward'", "returned 'onward'"),
        ("return True", "returned True"),
    ],
)
def test_a_failure_names_the_plugin_and_the_deal_and_keeps_earlier_deals(failure, cause, strategy):
    write("mine.py", FAILS_ON_DEAL_2.format(failure=failure))
    mine = player("mine.py:Mine", strategy)
    with pytest.raises(PluginError) as raised:
        rows(mine, 4)
    error = pickle.loads(pickle.dumps(raised.value))
    assert f"the policy mine.py:Mine failed on deal {SEED}:2" in str(error) and cause in str(error)
    assert error.deal == 2 and error.finished.tolist() == rows(mine, 2)


@pytest.mark.slow
@pytest.mark.usefixtures("workers_here")
def test_a_failing_strategy_takes_the_blame_and_the_command_given_reproduces_it(cli):
    write("my plugins.py", FAILS_ON_DEAL_2.format(failure="pass"))
    rules = Rules(reshuffles=1, takeback=False)
    with pytest.raises(PluginError, match=r"strategy my plugins\.py:Timing failed") as raised:
        rows(player("my plugins.py:Mine", "my plugins.py:Timing", rules), 4, rules)
    _, *arguments = shlex.split(str(raised.value).rpartition("by: ")[2])
    again = cli(*arguments)
    assert again.status == 1 and str(raised.value) in again.err
    assert "Traceback" in again.err
