"""`playbook` does what its guide says, and nothing else: every decision of whole games, ties included."""

import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from plugin_kit import SEED, player
from positions import any_position, layout
from support import DATA

import crescent_cli
from crescent_cli import RESHUFFLE, Board, Move, Rules
from crescent_cli.engine.convert import to_position
from crescent_cli.engine.native.jit import kernel
from crescent_cli.engine.policies.playbook.anchors import ANCHORS, find_anchors
from crescent_cli.engine.records import new_record
from crescent_cli.game.anchors import anchors_of
from crescent_cli.game.moves import PLACES
from crescent_cli.game.playback import after
from scripts.studies.readers import FullReader, ShortReader

pytestmark = pytest.mark.slow

SHORT = 4  # a search of this reach is quick, and never meets the engine's limit on arrangements
FALLIBLE = "playbook:sight=0.7,slips=0.2"
WITHOUT = {
    "tidy": {"tidying": lambda *_: ()},
    "keep_anchors": {"anchors": lambda *_: {}},
    "keep_piles": {"allowed": lambda _, steps: [step for step in steps if not step.moves_anchor]},
    "gather": {"gathering": lambda *_: ()},
    "reshuffle_first": {"last_resort": lambda self, _, steps: self.best(steps) if steps else ()},
    "clear_cards": {"for_clearing": lambda *_: 0},
    "keep_moving": {"for_moving": lambda *_: 0},
    "dig_deep": {"for_digging": lambda *_: 0},
    "add_up": {"merit": ShortReader.merit},
}


def reader(reach=99, **changes):
    """One who settles ties as the fine print does."""
    return type("Reader", (FullReader,), {"pick": lambda _, tied: tied[0], "reach": reach, **changes})()


def first_departure(guide, deal, rules, **settings):
    """Where a game of `playbook` with these settings first leaves the guide, or None if it never does."""
    spelled = ",".join(f"{name}={value}" for name, value in settings.items())
    board = Board.deal(deal, seed=SEED, rules=rules)
    game = player(f"playbook:{spelled}".rstrip(":")).record(SEED, deal, rules)[1]
    while not board.won:
        wanted = list(guide.decide(board)) or [RESHUFFLE] * bool(board.reshuffles)
        rest = game[len(board.history) :]
        if not wanted and not rest:
            break
        if not wanted or rest[: len(wanted)] != wanted:
            return f"deal {deal}: the guide plays {wanted}, and playbook {rest[:12]}, from\n{board}"
        board = after(board, wanted)
    return None


def assert_follows(deals, rules, reach):
    for deal in deals:
        assert first_departure(reader(reach), deal, rules, reach=reach) is None


def test_the_defaults():
    assert_follows(range(3, 8), Rules(), 99)


@pytest.mark.parametrize("reach", [0, 1, SHORT, 6])
def test_a_shorter_reach(reach):
    assert_follows([10 + reach, 20 + reach], Rules(), reach)


@pytest.mark.parametrize(
    "rules",
    [Rules(transfer=False), Rules(0), Rules(1), Rules(6), Rules(takeback=False), Rules(2, False, False)],
    ids=repr,
)
def test_other_rules_of_the_game(rules):
    assert_follows([6, 7], rules, SHORT)


@pytest.mark.parametrize("switch", WITHOUT)
def test_a_game_with_a_switch_off_keeps_the_other_rules_but_not_the_whole_guide(switch):
    options = {"reach": SHORT, switch: False}
    assert first_departure(reader(SHORT, **WITHOUT[switch]), 28, Rules(), **options) is None
    assert first_departure(reader(SHORT), 28, Rules(), **options)


@pytest.mark.parametrize("options", [{"reach": SHORT + 1}, {"pin_anchors": False}, {"gather_first": False}])
def test_other_settings_leave_the_guide(options):
    assert any(
        first_departure(reader(SHORT), deal, Rules(), **{"reach": SHORT} | options) for deal in range(9)
    )


def test_a_reader_who_breaks_ties_at_random_plays_other_games_and_wins_them():
    starts = [Board.deal(deal, seed=SEED) for deal in range(3, 7)]
    games = [crescent_cli.play(start, ShortReader) for start in starts]
    assert sum(game.won for game in games) >= 2
    assert games[0].history != crescent_cli.play(starts[0], "playbook:add_up=off").history


@kernel
def note_anchors(anchors, pos):
    find_anchors(anchors, pos, True)


@settings(max_examples=150, deadline=None)
@given(any_position())
def test_the_board_the_engine_and_the_guide_have_the_same_anchors(board):
    floors = {}
    for anchor in sorted(anchors_of(board).values(), key=lambda each: each.height):
        floors[anchor.pile] = anchor.height
    assert floors == reader().anchors({place: board.pile(place) for place in PLACES}, board.reshuffles)
    note_anchors(noted := new_record(ANCHORS), to_position(board))
    assert noted["floors"].tolist() == [floors.get(place, -1) + 1 for place in PLACES]


def test_an_anchor_that_lies_on_a_neighbour_is_not_tidied_away():
    board = layout("2H AH", "5C", down="2H", reshuffles=1)
    assert crescent_cli.play(board, "playbook:pin_anchors=off").history[0] == Move(1, "downH")
    assert Move(1, "downH") not in crescent_cli.play(board, "playbook").history[:2]


def test_a_fallible_player_wins_fewer_and_looking_hard_saves_it():
    def wins(policy):
        return int(np.sum(player(policy).play(SEED, range(600), Rules())["cards_left"] == 0))

    assert wins("playbook") - 30 > wins(FALLIBLE) > wins(f"{FALLIBLE},look_hard=off") + 90


def test_a_fallible_player_s_luck_depends_only_on_the_position():
    start = Board.deal(0, seed=SEED)
    game = crescent_cli.play(start, FALLIBLE).history
    made = game.index(RESHUFFLE) + 1
    resumed = Board.parse(str(after(start, game[:made])))
    assert crescent_cli.play(resumed, FALLIBLE).history == game[made:]


def test_the_rows_of_version_1_replay():
    rows = crescent_cli.load(DATA / "run_playbook_1")
    assert set(rows["policy_version"]) == {"1"} and rows["policy"].nunique() == 4
    for deal, policy, moves, won in rows[["deal", "policy", "moves", "won"]].itertuples(index=False):
        board = crescent_cli.replay(DATA / "run_playbook_1", deal, policy)
        assert (len(board.history), board.won) == (moves, won)


@pytest.mark.usefixtures("workers_here")
def test_its_groups_keep_their_names_and_are_told_from_today_s(tmp_path):
    run = shutil.copytree(DATA / "run_playbook_1", tmp_path / "run")
    assert {"playbook", "playbook:add_up=false"} < set(crescent_cli.report(run).groups["label"])
    crescent_cli.simulate(5, seed=SEED, policy="playbook", out=run, workers=1)
    assert {"playbook (version 1)", "playbook (version 2)"} < set(crescent_cli.report(run).groups["label"])
