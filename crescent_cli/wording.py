"""Numbers as people read them. A rate that is not 0 or 1 never rounds to 0% or 100%."""

import math

SMALLEST_P = 0.0001
MISSING = "-"
JUST_ABOVE_ZERO = 2.0**-53
"""A rate's bound that is known to be above zero, but not by how much."""
_OPEN_ENDS = {JUST_ABOVE_ZERO: "above 0%", 1 - JUST_ABOVE_ZERO: "below 100%"}


def _decimals(*sizes: float) -> int:
    """Enough decimals, and at least one, to give every size that is not zero two significant digits."""
    return max([1, *(1 - math.floor(math.log10(abs(size)) + 1e-9) for size in sizes if size)])


def percent(fraction: float) -> str:
    """Such as 38.5%, 0.0012% or 99.995%."""
    return _percents([fraction], margin=0)[0]


def rate(fraction: float, low: float, high: float) -> str:
    """As `percent`, with more digits if its interval is narrow."""
    return _percents([fraction], (high - low) / 2)[0]


def whole_percent(fraction: float) -> str:
    """Such as 38%, with decimals only where it would round to 0% or 100%."""
    return f"{fraction:.0%}" if 0.005 < fraction < 0.995 else percent(fraction)


def chance(fraction: float) -> str:
    """An estimate, which never rounds to a certainty."""
    return whole_percent(min(max(fraction, 0.01), 0.99))


def axis_percent(fraction: float) -> str:
    """A round number on a chart's axis, with just the digits that it has."""
    return f"{100 * fraction:.9f}".rstrip("0").removesuffix(".") + "%"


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


def in_points(fraction: float) -> str:
    """A cost that has no interval beside it, in percentage points."""
    return f"{100 * fraction:z.1f}"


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
    rounded = float(f"{seconds:.3g}")
    if rounded < 1e-3:
        return f"{rounded * 1e6:g} µs"
    if rounded < 1:
        return f"{rounded * 1e3:g} ms"
    return f"{rounded:g} s"


def wait(seconds: float) -> str:
    """A forecast, in the unit that suits."""
    if seconds < 100:
        return f"{max(round(seconds), 1)} s"
    if seconds < 100 * 60:
        return f"{seconds / 60:.0f} minutes"
    return f"{seconds / 3600:,.0f} hours"


def about(number: int) -> int:
    """Rounded up to two significant digits."""
    unit = 10 ** max(0, len(str(number)) - 2)
    return -(-number // unit) * unit
