"""Fonts for the letters that matplotlib's own font lacks, such as Chinese in a label."""

from collections.abc import Iterable
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from crescent_cli.text import listed


def add_fonts(figures: Iterable[Figure]) -> list[str]:
    """Gives each text the installed fonts that it needs. Returns a warning if some letters have none."""
    usual = FT2Font(font_manager.findfont(font_manager.FontProperties()))
    texts = [text for figure in figures for text in figure.findobj(Text)]
    lacking = {text: letters for text in texts if (letters := _not_in(usual, text.get_text()))}
    if not lacking:
        return []
    families, left = _families_for(set().union(*lacking.values()))
    for text in lacking:
        text.set_fontfamily([*text.get_fontfamily(), *families])
    if not left:
        return []
    return [
        f"No installed font has {listed(sorted(left), ' ')}, so the charts show boxes there. Install one "
        "that does, rename the group with --label, or use SVG, whose text the viewer draws."
    ]


def _families_for(letters: set[str]) -> tuple[list[str], set[str]]:
    """The fonts that have some of the letters, and the letters that none has."""
    families = []
    # matplotlib's own list is from its first run, and lacks any font that was installed since.
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):  # it cannot draw every kind of font
            font = FT2Font(path)
            if font.scalable and (left := _not_in(font, letters)) != letters:
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                letters = left
        if not letters:
            break
    return families, letters


def _not_in(font: FT2Font, letters: Iterable[str]) -> set[str]:
    return {letter for letter in letters if not letter.isspace() and not font.get_char_index(ord(letter))}
