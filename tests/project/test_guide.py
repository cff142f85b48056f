"""The guide to winning has the program's own rules, the study's own figures and its pictures' own cards."""

import re

import pytest
from support import ROOT

from crescent_cli.game.playbook import RULES
from scripts.studies import draw_guide as drawing

GUIDE = (ROOT / "docs/how-to-win.md").read_text(encoding="utf-8")
STUDY = (ROOT / "results/playbook.md").read_text(encoding="utf-8")
RULE_SECTIONS = dict(
    zip(RULES, re.findall(r"^### \d\..*?(?=^##)", GUIDE, re.MULTILINE | re.DOTALL), strict=True)
)
RATE = r"[\d.]+%"


def row(label):
    """The cells after a label in the study: three with transfers, and three without."""
    return re.search(rf"^\| {re.escape(label)} \| (.*) \|$", STUDY, re.MULTILINE)[1].split(" | ")


def test_it_takes_five_minutes_to_read():
    assert len(GUIDE.split()) <= 1300


@pytest.mark.parametrize(("number", "rule"), list(enumerate(RULES, 1)))
def test_a_rule_has_its_sentence_its_picture_and_its_worth(number, rule):
    section, cells = RULE_SECTIONS[rule], row(f"Without rule {number}, `{rule}`")
    assert section.startswith(f"### {number}. ") and f"\n{number}. {RULES[rule]}" in GUIDE
    assert f"(pictures/{rule}.png)" in section
    assert re.findall(RATE, section) == [cells[0]]
    # The guide says that every rule helps, with transfers or without.
    assert all(float(interval.split(" to ")[1]) < 0 for interval in (cells[2], cells[5]))


def test_the_plain_players_quote_the_guide_and_come_near_its_figures():
    source = (ROOT / "scripts/studies/readers.py").read_text(encoding="utf-8")
    text = " ".join(GUIDE.replace("*", "").split())
    quoted = re.compile(r'# "(.*?)"').findall
    assert [sentence for sentence in quoted(source) if sentence not in text] == []
    assert all(rule in " ".join(quoted(source)) for rule in RULES.values())
    full_only = quoted(source.partition("class FullReader")[2].partition("# ----")[0])
    short_version = text.partition("This version wins")[0]
    assert [sentence for sentence in quoted(source) if sentence not in short_version] == full_only
    assert all(abs(float(row(label)[2])) <= 1.5 for label in ("The short version", "The eight rules"))


def test_every_other_figure_is_the_study_s():
    claims = {
        "This version wins **{}**": row("Without arithmetic")[0],
        "The eight rules win **{}**": row("All eight rules")[0],
        "it wins **{}**, or": row("Fallible")[0],
        "or {} without": row("Fallible, without arithmetic")[0],
        "does not look hard, it wins {}": row("Fallible, without looking hard")[0],
        "and together they win {}": row("All eight rules")[3],
        "Then they win {}": re.search(rf"\[Face down\].*? wins ({RATE})", STUDY)[1],
        "six preparing moves the rules win {}": row("Reach 6")[0],
        "with three {}": row("Reach 3")[0],
        "all five wins {}": row("All five pieces")[0],
        "to dig | Yes | {}": row("Without bouncing between piles")[0],
        "empty a pile | Yes | {}": row("Without keeping piles open")[0],
        "the foundations | Yes | {}": row("Without taking cards back")[0],
        "needed next | A little | {}": row("Without sparing the cards needed next")[0],
        "Kings free | No | {}": row("Without keeping Aces and Kings free")[0],
    }
    assert [claim.format(rate) for claim, rate in claims.items() if claim.format(rate) not in GUIDE] == []
    assert len(re.findall(RATE, GUIDE)) == len(claims) + len(RULES)


@pytest.mark.slow
def test_the_cards_named_beside_a_picture_are_in_it():
    captions = dict(re.findall(r"\(pictures/(\w+)\.png\)\n\n((?:.+\n)+)", GUIDE))
    assert list(captions) == list(drawing.SCENES)
    for name, scene in drawing.SCENES.items():
        panels = drawing.panels(name, scene)
        cards = [
            card for each in panels for place in each.places for card in drawing.shown(each.board, place)
        ]
        named = set(re.findall(r"\w+[♣♦♥♠]", captions[name]))
        assert named and named <= set(map(drawing.card_name, cards)), name
