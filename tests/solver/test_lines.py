"""The checker of winning lines, and the cutting of their detours."""

from random import Random

import numpy as np
import pytest
from small_games import after, all_rules, key, wins

from crescent_cli import RESHUFFLE, Board, CrescentError, Move, Rules
from crescent_cli.engine.convert import to_codes, to_moves, to_position
from crescent_cli.engine.native.jit import inner, kernel
from crescent_cli.engine.position import MOVE
from crescent_cli.game.moves import PLACES
from crescent_cli.policies.players import make_players
from crescent_cli.solver import batch
from crescent_cli.solver.checker import line_wins
from crescent_cli.solver.restarts import Restarts
from crescent_cli.solver.shortening import without_detours
from crescent_cli.solver.solve import solve

RULES = pytest.mark.parametrize("rules", all_rules([3]), ids=str)


def a_win(rules):
    boards = (Board.deal(index, seed=1002, rules=rules) for index in range(100))
    return next((board, moves) for board in boards if (moves := solve(board, nodes=1000).moves))


def undoing(move):
    return Move(move.target, move.source)


@pytest.mark.slow
@RULES
def test_the_checker_judges_every_move_as_the_board_does(rules):
    """Each possible move and its reverse are put before the rest of a win."""
    board, moves = a_win(rules)
    verdicts = set()
    for at, move in enumerate(moves):
        if at % 8 == 0:
            tops = {place: top for place in PLACES if (top := board.top(place))}
            tried = [
                Move(a, b) for a in tops for b in PLACES if b not in tops or tops[a].suit == tops[b].suit
            ]
            for extra in tried[at % 3 :: 3] + [each for each in tried if not isinstance(each.source, int)]:
                legal = not board.why_illegal(extra) and not after(board, extra).why_illegal(undoing(extra))
                assert (
                    line_wins(to_position(board), to_codes([extra, undoing(extra), *moves[at:]])) == legal
                ), (
                    board,
                    extra,
                )
                verdicts.add(legal)
        board.play(move)
    assert verdicts == {True, False}


@RULES
def test_the_checker_agrees_with_the_board_on_damaged_lines(rules):
    (board, moves), rng = a_win(rules), Random(0)
    lines = [moves, moves[:-1], [*moves, RESHUFFLE], [RESHUFFLE] * 6 + moves, []]
    for at in rng.sample(range(len(moves) - 1), 20):
        lines.append(moves[:at] + moves[at + 1 :])
        lines.append([*moves[:at], moves[at + 1], moves[at], *moves[at + 2 :]])
    for line in lines:
        assert line_wins(to_position(board), to_codes(line)) == wins(board, line)
    for code in (-1, 31, 31 << 5, 2**15 - 1):
        assert not line_wins(to_position(board), np.array([code, *to_codes(moves)], MOVE))


def test_the_checker_counts_reshuffles():
    board, moves = a_win(Rules())
    board.reshuffles = moves.count(RESHUFFLE) - 1
    assert not line_wins(to_position(board), to_codes(moves))
    board.reshuffles += 2
    assert line_wins(to_position(board), to_codes(moves))
    assert not line_wins(to_position(board), to_codes([*moves, RESHUFFLE]))


def wandering(board, rng):
    """Reversible moves that come back to this position."""
    board, way = board.copy(), []
    for _ in range(rng.randint(0, 4)):
        moves = [move for move in board.legal_moves if move != RESHUFFLE]
        if moves := [move for move in moves if not after(board, move).why_illegal(undoing(move))]:
            way.append(rng.choice(moves))
            board.play(way[-1])
    return way + [undoing(move) for move in reversed(way)]


@RULES
def test_detours_are_cut(rules):
    (board, moves), rng = a_win(rules), Random(0)
    padded, walker = [], board.copy()
    for move in moves:
        padded += [*wandering(walker, rng), move]
        walker.play(move)
    assert len(padded) > 2 * len(moves)
    short = to_moves(without_detours(to_position(board), to_codes(padded)))
    assert wins(board, short)
    assert len(short) <= 1.05 * len(moves)
    positions = [key(board)]
    for move in short:
        board.play(move)
        positions.append(key(board))
    assert len(set(positions)) == len(positions)


def test_a_false_win_is_never_reported_or_stored(monkeypatch):
    search = Restarts.search
    monkeypatch.setattr(Restarts, "search", lambda *arguments: search(*arguments)[1:])
    with pytest.raises(CrescentError, match="failed its check"):
        solve(Board.deal(0, seed=1002))
    with pytest.raises(CrescentError, match="1002:0 failed its check"):
        make_players(["solver"], [], Rules())[0].record(1002, 0, Rules())


@pytest.mark.slow
def test_a_batch_stores_no_win_that_its_replay_refuses(monkeypatch):
    monkeypatch.setattr(batch, "replay", inner(lambda pos, sheet, moves: False))
    doubting = inner(batch._win_easily.py_func)
    monkeypatch.setattr(
        batch,
        "_win_easily",
        kernel(lambda a, b, c, d, e, f, g, h, i, j, k: doubting(a, b, c, d, e, f, g, h, i, j, k)),
    )
    monkeypatch.setattr(batch, "line_wins", lambda pos, moves: False)
    with pytest.raises(CrescentError, match="1002:0 failed its check"):
        make_players(["solver"], [], Rules())[0].play(1002, np.arange(1), Rules())


def test_a_batch_gives_the_rows_of_one_deal_at_a_time():
    (solver,), rules = make_players(["solver:nodes=400"], [], Rules()), Rules(1)
    alone = [solver.record(1002, deal, rules)[0].item() for deal in range(60)]
    assert solver.play(1002, np.arange(60), rules).tolist() == alone
