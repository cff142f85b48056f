import re

import pytest
from made_up import group, played, solved, wins, with_skill, write_run

from crescent_cli.reports.analysis.summary import summarise
from crescent_cli.reports.formats.verdict import verdict


@pytest.fixture
def say(tmp_path):
    def words(baseline=None, **rows):
        write_run(tmp_path, {group(name): outcomes for name, outcomes in rows.items()})
        return verdict(summarise([tmp_path], baseline))

    return words


def test_one_group(say):
    assert say(a=wins(81, 263)) == "a won 81 of 263 deals: 30.8% (95% interval 25.5% to 36.6%)."


def test_the_solver_keeps_lost_and_unknown_apart(say):
    assert say(s=solved("wwwll?")).endswith("Proved lost: 2. Still unknown: 1.")


def test_a_clear_winner(say):
    assert say(a=wins(10), b=wins(60), c=wins(40)).startswith(
        "b is best. It beats the next best, c, by 20.0 percentage points (95% interval 13.3 to 28.9)."
    )


def test_a_close_call_asks_for_more_deals(say):
    words = say(a=with_skill(0.51, 500, 1), b=with_skill(0.5, 500, 2), c=with_skill(0.1, 500, 3))
    assert re.match(r"The data can't tell [ab] from [ab] on wins\.", words)
    assert int(re.search(r"about ([\d,]+) deals of a fresh seed", words)[1].replace(",", "")) > 500
    assert "clearly beats c by" in words


def test_holms_correction_can_withhold_a_verdict(say):
    assert "a is best" in say(a=wins(56), b=wins(50))
    assert "Chance alone could do that among 3 pairs" in say(c=wins(50))


def test_cards_left_speak_when_nobody_wins(say):
    words = say(a=played([40, 50, 45] * 9), b=played([30, 42, 33] * 9))
    assert words.startswith("No group won a deal")
    assert "By cards left, b is better: it leaves 10.0 fewer than a" in words


def test_identical_groups_are_level(say):
    words = say(a=wins(30), b=wins(30))
    assert "level, to within 3.7 percentage points" in words
    assert words.endswith("Cards left don't separate the two either.")


def test_unknown_deals_that_could_reverse_a_lead_leave_it_open(say):
    words = say(s=solved("w" * 50 + "?" * 50), b=wins(30))
    assert "can't tell" in words
    assert "s alone won 20 and b alone won 0" in words
    assert "left 50 of the 100 shared deals unknown" in words


def test_the_leader_is_chosen_on_shared_deals(say):
    words = say(lucky=played([0] * 60 + [5] * 40), steady=played([0] * 100 + [5] * 900))
    assert words.startswith("steady is best. It beats lucky by 40.0")


def test_against_a_baseline(say):
    words = say("b", a=wins(90), b=wins(50), c=wins(51), d=wins(20), e=wins(70))
    assert "a does best against the baseline, b: ahead by 40.0" in words
    assert "Also clearly ahead: e." in words
    assert "can't tell c from the baseline" in words
    assert "The baseline clearly beats d by 30.0" in words
    assert say("a", f=wins(1)).startswith("The baseline, a, is best.")


def test_groups_without_shared_deals_are_named(say, tmp_path):
    write_run(tmp_path, {group("far"): wins(100)}, start=5000)
    assert "share no deals" in say(a=wins(10))
    assert say(b=wins(50)).startswith("Left out, for want of deals shared with b: far. b is best.")
