"""The playbook's rules in words and on the plain board. `engine.policies.playbook` plays them."""

from typing import NamedTuple

RULES = {
    "tidy": "Between steps, play to a foundation every top card that fits one and lies on a neighbour.",
    "keep_anchors": "Never move an anchor, until it is the last card of its suit in the piles.",
    "keep_piles": "Empty a pile only if the foundations gain, and only when no other step is allowed.",
    "gather": "If up to four preparing moves leave more cards on the foundations, make them before a step.",
    "reshuffle_first": (
        "When no step is allowed, reshuffle. With no reshuffle left, take the best step anyway."
    ),
    "clear_cards": "Score 3 for each card that the foundations gain, and -3 for each that they lose.",
    "keep_moving": "Score 3 for each pile whose top card can then move.",
    "dig_deep": "Score 1 for each card left in the pile you dug, and 3 more if any is of the moved suit.",
}
"""By the policy's switch for each. They are numbered from 1 in this order."""
GATHER_REACH = 4
FORBIDDEN, LAST_CHOICE, ALLOWED = range(3)
"""A step's standing under the rules on anchors and on emptying a pile."""


class Points(NamedTuple):
    """What the last three rules count after a step, or what each of those counts is worth."""

    gained: int  # cards on the foundations
    movable: int  # top cards
    left: int  # cards in the pile that was dug
    same_suit: int  # 1 if any of those is of the suit that moved


POINTS = Points(3, 3, 1, 3)
IN_ORDER = Points(100 * 100, 100, 1, 0)
"""The version without arithmetic. No count reaches 100, so each only breaks the ties of those before it."""
