"""What `help` prints in `play`."""

import textwrap

from crescent_cli.cli.playing.game import SOLVE_SECONDS
from crescent_cli.errors import InputError
from crescent_cli.game.playbook import RULES
from crescent_cli.text import quoted

_WIDTH = 79

HELP = f"""\
3-7, 3-upH, downS-12  move a card; several moves may share a line
7H, 7H 8H, 7H up      move a card by name, digging it out if it is buried
dig 3, dig 3 8H       move the base of pile 3, by the shortest route
tidy, t               play up every card that lies on a neighbour and fits
gather, g             tidy, and make any four moves or fewer that add a card
reshuffle, r          bring each pile's bottom card to its top
undo [N|all], u       reverse the last move or step, or the last N
redo [N|all]          play again what was undone
hint [all], h         suggest a play, or show all of a win that solve has found
follow, f             play what the hint suggests
better, b             show the move that the coach had in mind
solve [SECONDS]       say whether the game can still be won ({SOLVE_SECONDS} s at most)
why [SECONDS]         find the move that lost the game, and a better one
moves, history, show  list the legal moves or those so far, or draw the board
save FILE             write the position as a board file
record FILE           write the moves so far as a move file
new [DEAL]            start another game under the same rules
help anchor           explain the card, marked *, that each suit keeps for last
help playbook         list eight rules that win most games
quit, q               leave; Ctrl-C only cancels a line or a search"""
COMPANION_HELP = """\
7H, 7H 2S KD          when asked, name the turned cards in the order of their piles
3=7H                  name the top card of pile 3, or correct the name that you gave it
undo                  also takes back the last card that you named"""
_ANCHOR = """\
A suit's last card to leave the piles completes a foundation, so it is an Ace or a King. It cannot cover a
card of its own suit, however far down, or it would not be the last. A suit that ends up with no such card
cannot finish.

A suit's anchor is the Ace or King in the piles that covers none of that suit. Do not count its pile's lowest
cards against it, one for each reshuffle that you have left: reshuffles will lift them out. If both qualify,
it is the one with fewer cards under it, or the King if they are level. The board marks it with *.

An anchor that moves to another pile lands on its own suit. Only a reshuffle can mend that: put a King on a
bottom Queen, say, and then reshuffle."""
_STEP = """\
A pile's base is its topmost card that does not lie on a neighbour. A preparing move shifts a card that lies
on a neighbour, or a foundation's top card. A step is as few preparing moves as will do, all in one suit, and
then the move of a base. Take the allowed step with the most points, counted once you have tidied."""
_HABIT = "Look hard at every pile before you reshuffle or empty one. Type help anchor for rule 2."
_RULES = [f"{number}. {rule}" for number, rule in enumerate(RULES.values(), start=1)]
_TOPICS = {"anchor": _ANCHOR.split("\n\n"), "playbook": [_STEP, *_RULES, _HABIT]}


def help_on(topic: str, *, companion: bool) -> str:
    if not topic:
        return f"{HELP}\n\n{COMPANION_HELP}" if companion else HELP
    if topic.removesuffix("s") not in _TOPICS:
        raise InputError(f"help takes nothing after it, or anchor or playbook, not {quoted(topic)}")
    return "\n\n".join(map(wrapped, _TOPICS[topic.removesuffix("s")]))


def wrapped(text: str, indent: str = "") -> str:
    """To fit a terminal. `indent` is for the lines after the first."""
    return textwrap.fill(text, _WIDTH, subsequent_indent=indent, break_on_hyphens=False)
