"""The deals that PySolFC shows for Crescent."""

from pysol_cards.random import LCRandom31, MTRandom

from crescent_cli.errors import InputError
from crescent_cli.game.cards import ACE, KING, Card
from crescent_cli.game.rules import PILES

MAX_DIGITS = 20
_FIRST_TWISTER_GAME = 32000
_DECK = [Card(rank, suit) for suit in "CSHD" for rank in range(ACE, KING + 1)]


def pysol_piles(number: int, *, microsoft: bool = False) -> list[list[Card]]:
    """The sixteen piles of a game number, each from bottom to top. `microsoft` is its prefix `ms`."""
    if microsoft and not 0 < number <= LCRandom31.MAX_SEED:
        raise InputError(f"a PySolFC game number after ms is from 1 to {LCRandom31.MAX_SEED}")
    if not 0 < number < 10**MAX_DIGITS:
        raise InputError(f"a PySolFC game number is at least 1 and has at most {MAX_DIGITS} digits")
    # The package's own `shuffle` function changes generator at another number than the game does.
    generator = LCRandom31(number) if microsoft or number < _FIRST_TWISTER_GAME else MTRandom(number)
    shuffled = generator.shuffle([(deck, card) for deck in (1, 2) for card in _DECK])
    dealt = [card for deck, card in reversed(shuffled) if deck == 2 or card.rank not in (ACE, KING)]
    return [dealt[pile::PILES] for pile in range(PILES)]
