"""The habits: the ways in which a decision can differ from the baseline's own choice."""

import numpy as np

from crescent_cli.engine.decisions import RESHUFFLING, STEP, STOPPING
from crescent_cli.game.playbook import POINTS

HABITS = {
    "moved_anchor": "moving an anchor",
    "emptied_pile": "emptying a pile",
    "reshuffled_early": "reshuffling early",
    "reshuffled_late": "reshuffling late",
    "cleared_fewer": "clearing fewer cards",
    "left_fewer_moves": "leaving fewer cards free to move",
    "dug_worse_pile": "digging a worse pile",
    "gave_up": "giving up",
    "other": "other decisions",
}
NAMES = list(HABITS)
"""In arrays, a habit is its place here."""
OTHER = NAMES.index("other")
NOT_EXAMINED = -1


def habits_of(own: np.ndarray, theirs: np.ndarray, passed_up_a_reshuffle: bool) -> np.ndarray:
    """Names each of a player's `DECISION`s in one game, given the baseline's in its place.

    `passed_up_a_reshuffle` says that the game ended for want of a move, though a reshuffle was left.
    """
    cleared = POINTS.gained * (theirs["gained"] - own["gained"])
    moving = POINTS.movable * (theirs["movable"] - own["movable"])
    digging = sum(getattr(POINTS, count) * (theirs[count] - own[count]) for count in ("left", "same_suit"))
    furthest_behind = np.max([cleared, moving, digging], axis=0)
    stops = own["kind"] == STOPPING
    reshuffles = own["kind"] == RESHUFFLING
    are_steps = (own["kind"] == STEP) & (theirs["kind"] == STEP)
    late = (own["kind"] == STEP) & (theirs["kind"] == RESHUFFLING)
    moves_anchor = are_steps & own["moves_anchor"] & ~theirs["moves_anchor"]
    empties = are_steps & (own["left"] == 0) & (theirs["left"] > 0)
    # Either of these in place of a reshuffle is the same habit, if the player has it in place of steps too.
    moves_anchor |= late & own["moves_anchor"] & moves_anchor.any()
    empties |= late & (own["left"] == 0) & empties.any()
    # The first that applies names it.
    tests = [
        ("other", theirs["kind"] == STOPPING),
        ("reshuffled_late", stops & passed_up_a_reshuffle),
        ("gave_up", stops),
        ("other", reshuffles & (theirs["kind"] == RESHUFFLING)),
        ("reshuffled_early", reshuffles),
        ("moved_anchor", moves_anchor),
        ("emptied_pile", empties),
        ("reshuffled_late", late),
        ("other", furthest_behind <= 0),
        ("cleared_fewer", cleared == furthest_behind),
        ("left_fewer_moves", moving == furthest_behind),
        ("dug_worse_pile", digging == furthest_behind),
    ]
    return np.select([applies for _, applies in tests], [NAMES.index(name) for name, _ in tests])
