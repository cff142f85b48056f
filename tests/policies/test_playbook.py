"""`playbook` does what its guide says, and nothing else: every decision of whole games, ties included."""

import pytest
from plain_playbook import Guide
from plugin_kit import SEED, player

from crescent_cli import Board, Rules
from crescent_cli.game.playback import after
from crescent_cli.game.playbook import RULES

pytestmark = pytest.mark.slow

SHORT = 3  # plain Python plays a game with this reach ten times as fast
SWITCHES = [*RULES, "add_up"]


def moves_of(deal, rules, **settings):
    spelled = ",".join(f"{name}={value}" for name, value in settings.items())
    return player(f"playbook:{spelled}".rstrip(":")).record(SEED, deal, rules)[1]


def first_departure(guide, deal, rules, **settings):
    """Where a game of `playbook` with these settings first leaves the guide, or None if it never does."""
    board, game = Board.deal(deal, seed=SEED, rules=rules), moves_of(deal, rules, **settings)
    while True:
        wanted, rest = guide.decide(board), game[len(board.history) :]
        if not wanted and not rest:
            return None
        if not wanted or rest[: len(wanted)] != wanted:
            return f"deal {deal}: the guide plays {wanted}, and playbook {rest[:12]}, from\n{board}"
        board = after(board, wanted)


def assert_follows(deals, rules, **settings):
    for deal in deals:
        departure = first_departure(Guide(**settings), deal, rules, **settings)
        assert not departure, departure


def test_the_defaults():
    assert_follows([1], Rules())


@pytest.mark.parametrize("reach", [0, 1, SHORT, 6])
def test_a_shorter_reach(reach):
    assert_follows([10 + reach], Rules(), reach=reach)


@pytest.mark.parametrize(
    "rules",
    [Rules(transfer=False), Rules(0), Rules(1), Rules(2, transfer=False), Rules(6)],
    ids=repr,
)
def test_other_rules_of_the_game(rules):
    assert_follows([6, 7], rules, reach=4)


@pytest.mark.parametrize("transfer", [True, False])
def test_without_take_backs(transfer):
    assert_follows(range(2), Rules(transfer=transfer, takeback=False), reach=99)


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_game_with_a_switch_off_keeps_the_other_rules_but_not_the_whole_guide(switch):
    deal, settings = 28, {"reach": SHORT, switch: False}  # rule 4 has no say in most deals
    assert_follows([deal], Rules(), **settings)
    assert first_departure(Guide(reach=SHORT), deal, Rules(), **settings)


def test_a_game_with_one_more_preparing_move_is_rejected():
    assert first_departure(Guide(reach=SHORT), 0, Rules(), reach=SHORT + 1)


@pytest.mark.parametrize(("limit", "agrees"), [(2000, False), (2048, True), (2500, False)])
def test_a_rare_decision_that_the_limit_on_arrangements_settles(limit, agrees):
    game, made = moves_of(941, Rules(), reach=99), 207
    board = after(Board.deal(941, seed=SEED), game[:made])
    wanted = Guide(reach=99, most_arrangements=limit).decide(board)
    assert (wanted == game[made : made + len(wanted)]) == agrees
