"""Numbers as people read them. A rate that is not 0 or 1 never rounds to 0% or 100%."""

import math
from pathlib import Path
from typing import NamedTuple

from crescent_cli.game.rules import Rules
from crescent_cli.runs.sequential import JUST_ABOVE_ZERO
from crescent_cli.text import typed

SMALLEST_P = 0.0001
MISSING = "-"
_OPEN_ENDS = {JUST_ABOVE_ZERO: "above 0%", 1 - JUST_ABOVE_ZERO: "below 100%"}


def _decimals(*sizes: float) -> int:
    """Enough decimals, and at least one, to give every size that is not zero two significant digits."""
    return max([1, *(1 - math.floor(math.log10(abs(size)) + 1e-9) for size in sizes if size)])


def percent(fraction: float, margin: float = 0.0) -> str:
    """Such as 38.5%, 0.0012% or 99.995%. A small `margin` of error asks for more digits."""
    return _percents([fraction], margin)[0]


def percent_range(low: float, high: float) -> str:
    """An interval for a rate, with enough digits to tell its ends apart."""
    return " to ".join(_percents([low, high], (high - low) / 2))


def _percents(fractions: list[float], margin: float) -> list[str]:
    # Two digits of the largest value, and one of the margin and of each distance from 0 or 1.
    distances = (min(fraction, 1 - fraction) for fraction in fractions if fraction not in _OPEN_ENDS)
    decimals = _decimals(100 * max(fractions), *(1000 * size for size in (margin, *distances)))
    return [_OPEN_ENDS.get(each) or f"{each:.{0 if each in (0, 1) else decimals}%}" for each in fractions]


def estimate(value: float, low: float, high: float, sign: str = "+") -> tuple[str, str]:
    """A difference and its interval, to the precision that the interval supports."""
    decimals = _decimals(0 if math.isnan(low) else 5 * (high - low))

    def number(amount: float, sign: str) -> str:
        # A bound close to zero keeps one digit, since its side of zero is the point.
        return f"{amount:{sign}.{max(decimals, _decimals(10 * amount))}f}" if amount else "0"

    size = "unknown" if math.isnan(value) else number(value, sign)
    return size, MISSING if math.isnan(low) else f"{number(low, sign)} to {number(high, sign)}"


def points(value: float, low: float, high: float, sign: str = "+") -> tuple[str, str]:
    """A difference between rates and its interval, in percentage points."""
    return estimate(100 * value, 100 * low, 100 * high, sign)


def p_value(p: float) -> str:
    """Two significant digits, down to a floor."""
    return f"<{SMALLEST_P}" if p < SMALLEST_P else f"{p:.2g}"


def mean(value: float, decimals: int) -> str:
    """An average, which is missing when no deal had a value."""
    return MISSING if math.isnan(value) else f"{value:,.{decimals}f}"


def duration(seconds: float | None) -> str:
    """Three significant digits, in the unit that suits."""
    if seconds is None:
        return MISSING
    scale, unit = (1e6, "µs") if seconds < 0.9995e-3 else (1e3, "ms") if seconds < 0.9995 else (1, "s")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def about(number: int) -> int:
    """Rounded up to two significant digits."""
    unit = 10 ** max(0, len(str(number)) - 2)
    return -(-number // unit) * unit


class Pointer(NamedTuple):
    """A sentence that ends in a command. Each format sets that apart, and leaves its spaces alone."""

    lead: str
    command: str

    def __str__(self) -> str:
        return f"{self.lead}: {self.command}"


def diagnose_pointer(run: Path, rules: Rules) -> list[Pointer]:
    """For a run with lost games. Face down, `diagnose` cannot say why."""
    return (
        [] if rules.face_down else [Pointer("To see why games were lost", f"crescent diagnose {typed(run)}")]
    )
