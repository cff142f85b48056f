"""What `help` prints in `play`."""

import textwrap

from crescent_cli.errors import InputError
from crescent_cli.game.playbook import RULES
from crescent_cli.text import quoted

SOLVE_SECONDS = 30
_WIDTH = 79

HELP = f"""\
3-7, 3-upH, downS-12  move a card; several moves may share a line
7H, 7H 8H, 7H up      move a card by name, saying where if there is a choice
reshuffle, r          bring each pile's bottom card to its top
undo [N|all], u       reverse the last move, or the last N
hint [all], h         suggest a play, or show all of a win that solve has found
follow                play what the hint suggests
solve [SECONDS]       say whether the game can still be won ({SOLVE_SECONDS} s at most)
why [SECONDS]         find the move that lost the game, and a better one
moves                 list the legal moves
history               list the moves so far
show                  draw the board again
save FILE             write the position as a board file
record FILE           write the moves so far as a move file
help anchor           explain the card that each suit must keep for last
help playbook         list eight rules that win most games
quit, q               leave; Ctrl-C only cancels a line or a search"""
COMPANION_HELP = """\
7H, 7H 2S KD          when asked, name the turned cards in the order of their piles
3=7H                  name the top card of pile 3, or correct the name that you gave it
undo                  also takes back the last card that you named"""
_ANCHOR = """\
A suit's last card to leave the piles completes a foundation, so it is an Ace or a King. It cannot be covering
a card of its own suit, or it would not be the last. An Ace or King that covers none is an anchor, and a suit
that ends up with no anchor cannot finish.

An anchor that moves to another pile lands on its own suit, and is an anchor no more.

Each reshuffle lifts a pile's bottom card, so ignore as many bottom cards as there are reshuffles left. That
is also the only way to make a new anchor: put a King on a bottom Queen, say, and then reshuffle.

If a suit's Ace and King are both anchors, the playbook keeps the one nearer the bottom. If they are level,
either may move."""
_STEP = """\
A chain is the top cards of a pile that each lie on a neighbour, and the base that they start from. A step is
up to 10 preparing moves in one suit, all of which can be undone, and then the move of a base. Take the
allowed step with the most points."""
_RULES = [f"{number}. {rule}" for number, rule in enumerate(RULES.values(), start=1)]
_TOPICS = {"anchor": _ANCHOR.split("\n\n"), "playbook": [_STEP, *_RULES, "Type help anchor for rule 2."]}


def help_on(topic: str, *, companion: bool) -> str:
    if not topic:
        return f"{HELP}\n\n{COMPANION_HELP}" if companion else HELP
    if topic.removesuffix("s") not in _TOPICS:
        raise InputError(f"help takes nothing after it, or anchor or playbook, not {quoted(topic)}")
    return "\n\n".join(textwrap.fill(paragraph, _WIDTH) for paragraph in _TOPICS[topic.removesuffix("s")])
