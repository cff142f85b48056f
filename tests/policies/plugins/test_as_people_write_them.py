"""Plug-ins in the styles that people use: rows repeat, and a failure is named for what it is."""

import signal
import threading
import types
from array import array
from collections import deque
from dataclasses import dataclass, field

import numpy as np
import pytest
from plugin_kit import SEED, player, rows, rows_in_another_process, write

from crescent_cli import InputError, Policy, ReshuffleStrategy, Rules, parameter
from crescent_cli.policies.plugins.failures import PluginError
from crescent_cli.policies.plugins.generators import DealRandom, generators_restored, seed_generators


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def wander(board, going_on):
    return board.legal_moves[0] if going_on and len(board.legal_moves) > 1 else None


def one_by_one(each, count):
    return [each.play(SEED, [deal], Rules()).item() for deal in range(count)]


class Box:
    count = 0

    def add(self):
        self.count += 1
        return self.count


@pytest.mark.parametrize(
    ("make", "count"),
    [
        (deque, lambda state: state.append(0) or len(state)),
        (bytearray, lambda state: state.append(0) or len(state)),
        (lambda: array("b"), lambda state: state.append(0) or len(state)),
        (lambda: ([],), lambda state: state[0].append(0) or len(state[0])),
        (lambda: np.zeros(1), lambda state: np.add(state, 1, out=state)[0]),
        (lambda: types.SimpleNamespace(calls=[]), lambda state: state.calls.append(0) or len(state.calls)),
        (Box, Box.add),
        (lambda: (Box(),), lambda state: state[0].add()),
    ],
)
def test_state_of_any_kind_in_the_class_body_starts_afresh_with_each_deal(make, count):
    class Brief(Policy):
        state = make()

        def choose(self, board, rng):
            return wander(board, count(self.state) <= 3)

    assert player(Brief, "never").play(SEED, range(3), Rules())["moves"].tolist() == [3, 3, 3]


BOLD = Box()


def test_what_cannot_or_need_not_be_copied_stays_itself():
    write(
        "mine.py",
        "import threading\nclass Mine(Policy):\n lock = threading.Lock()\n choose = lambda *_: None",
    )
    assert isinstance(player("mine.py:Mine").policy_choice.load().lock, type(threading.Lock()))
    assert len(rows(player("mine.py:Mine"))) == 3

    class Marked(Policy):
        nothing, mood = object(), BOLD

        def choose(self, board, rng):
            assert self.nothing is type(self).nothing and self.mood is BOLD

    assert len(rows(player(Marked))) == 3


@pytest.mark.parametrize("draw", [lambda: np.random.random(), lambda: np.random.default_rng().random()])
def test_numpys_generators_are_seeded_from_the_deal_and_the_callers_are_left_alone(draw):
    class Whim(ReshuffleStrategy):
        def should_reshuffle(self, board, stuck):
            return draw() < 0.1

    mine = player("greedy", Whim)
    np.random.seed(1)
    together = rows(mine, 12)
    assert np.random.random() == np.random.RandomState(1).random()
    assert np.random.default_rng().random() != np.random.default_rng().random()
    assert together == one_by_one(mine, 12) != rows(player("greedy", "never"), 12)


@pytest.mark.parametrize("frozen", [False, True])
def test_a_dataclass_with_slots_keeps_its_parameters_and_their_bounds(frozen):
    @dataclass(slots=True, frozen=frozen)
    class Brief(Policy):
        length: int = parameter(1, "Moves.", low=1, high=5)
        more: int = 0
        seen: list = field(default_factory=list, init=False)

        def choose(self, board, rng):
            self.seen.append(board)
            return wander(board, len(self.seen) <= self.length + self.more)

    mine = player(Brief(length=2, more=1), "never")
    assert mine.policy.endswith("Brief:length=2,more=1,move_limit=2000")
    assert mine.play(SEED, range(3), Rules())["moves"].tolist() == [3, 3, 3]
    assert frozen or rows_in_another_process(mine) == rows(mine)
    with pytest.raises(InputError, match="length of Brief must be a whole number from 1 to 5, not 6"):
        player(Brief(length=6))


def test_a_slot_of_ones_own_is_no_parameter():
    class Slim(ReshuffleStrategy):
        __slots__ = ("asked", "rng")
        asked: int

        def should_reshuffle(self, board, stuck):
            self.asked = self.rng.randrange(2)
            return stuck

    assert rows(player("greedy", Slim)) == rows(player("greedy"))


@pytest.mark.parametrize("kind", [KeyboardInterrupt, GeneratorExit, BaseException])
def test_whatever_a_plugin_raises_is_its_failure(kind):
    write("mine.py", f"class Mine(Policy):\n def choose(self, board, rng): raise {kind.__name__}")
    with pytest.raises(
        PluginError, match=rf"mine.py:Mine failed on deal .*{kind.__name__} \(mine.py, line 3"
    ):
        rows(player("mine.py:Mine"))
    write("early.py", f"raise {kind.__name__}")
    with pytest.raises(InputError, match=f"cannot load early.py:Mine: {kind.__name__}"):
        player("early.py:Mine")


def test_ctrl_c_in_a_plugin_is_still_an_interrupt():
    class Interrupted(ReshuffleStrategy):
        def should_reshuffle(self, board, stuck):
            signal.default_int_handler(signal.SIGINT, None)

    class Idle(Policy):
        def choose(self, board, rng):
            return None

    for policy in ("greedy", Idle):
        with pytest.raises(KeyboardInterrupt):
            rows(player(policy, Interrupted))


def test_numpy_still_seeds_a_new_generator_from_the_function_that_we_replace():
    """If this fails, numpy has moved `randbits`, and `generators.py` must follow it."""

    def first_draws():
        with generators_restored():
            seed_generators(DealRandom(1))
            return (
                np.random.default_rng().random(),
                np.random.RandomState().rand(),
                np.random.SeedSequence().entropy,
            )

    assert first_draws() == first_draws()
