import re

import pytest
from made_up import group, played, solved, wins, with_skill, write_run
from plugin_kit import player

from crescent_cli import Rules
from crescent_cli.reports.analysis.statistics import tango
from crescent_cli.reports.analysis.summary import summarise
from crescent_cli.reports.formats.tables import standings_table
from crescent_cli.reports.verdict.paragraphs import verdict, verdict_paragraphs

FACE_DOWN = Rules(face_down=True)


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
    assert say(a=wins(10), b=wins(60), c=wins(40)) == (
        "b is best; the closest, c, is 20.0 points behind (gap -20.0, 95% interval -28.9 to -13.3)."
    )


def test_a_close_call_asks_for_more_deals(say):
    words = say(a=with_skill(0.51, 500, 1), b=with_skill(0.5, 500, 2), c=with_skill(0.1, 500, 3))
    assert re.match(r"The data can't tell [ab] from [ab], which is [\d.]+ points behind", words)
    assert int(re.search(r"About ([\d,]+) deals of a fresh seed", words)[1].replace(",", "")) > 500


def test_holms_correction_can_withhold_a_verdict(say):
    assert "a is best" in say(a=wins(56), b=wins(50))
    assert "but that could be chance among 3 pairs" in say(c=wins(50))


def test_cards_left_speak_when_nobody_wins(say):
    words = say(a=played([40, 50, 45] * 9), b=played([30, 42, 33] * 9))
    assert words.startswith("No group won a deal. By cards left, b is better: it leaves 10.0 fewer than a")


def test_identical_groups_are_level(say):
    words = say(a=wins(30), b=wins(30))
    assert "level, to within 3.7 points. Cards left don't separate them either." in words


def test_unknown_deals_that_could_reverse_a_lead_leave_it_open(say):
    words = say(s=solved("w" * 50 + "?" * 50), b=wins(30))
    assert "can't tell" in words and "the solver left 50 deals unknown. Give it more nodes" in words


def test_the_leader_is_chosen_on_shared_deals(say):
    words = say(lucky=played([0] * 60 + [5] * 40), steady=played([0] * 100 + [5] * 900))
    assert words.startswith("steady is best; lucky is 40.0 points behind")


def test_against_a_baseline(say):
    words = say("b", a=wins(90), b=wins(50), c=wins(51), d=wins(20), e=wins(70))
    assert words.startswith("a leads, and beats b by 40.0 points") and words.endswith("; e also beats it.")
    assert say("a", f=wins(1)).startswith("a is best; the closest, e, is 20.0 points behind")


@pytest.mark.parametrize(
    ("best", "words"),
    [
        (
            30,
            "No setting of Patient beats waiting until stuck; the closest, turns=32, is 20.0 points behind (",
        ),
        (
            49,
            "turns=32, is 1.0 points behind (gap -1.0, 95% interval -5.4 to +2.7), but that could be chance.",
        ),
        (
            51,
            "Patient clearly beats waiting until stuck; the closest, turns=32, is 1.0 points ahead",
        ),
        (70, "Patient:turns=32 is best, and beats waiting until stuck by 20.0 points"),
    ],
)
def test_settings_are_judged_against_waiting_whichever_leads(tmp_path, best, words):
    rates = {"when-stuck": 50, "timing.py:Patient:turns=2": 9, "timing.py:Patient:turns=32": best}
    write_run(tmp_path, {group("a", strategy): wins(rate) for strategy, rate in rates.items()})
    assert words in verdict(summarise([tmp_path]))


@pytest.mark.parametrize(
    ("rates", "course"),
    [
        ([50, 54, 58, 62, 66], "rise"),  # though no step from one value to the next is clear
        ([66, 62, 58, 54, 50], "fall"),
        ([50, 60, 90, 70, 60], "rise to a peak at 4, and then fall"),
        ([60, 30, 50, 55, 60], "fall to a low at 3, and then rise"),
        ([50, 51, 52, 50, 51], None),
        ([55, 60, 50, 55, 55], None),
    ],
)
def test_a_trend_is_judged_from_end_to_end(tmp_path, rates, course):
    write_run(
        tmp_path, {group(f"beam:width={n}"): wins(r) for n, r in zip([2, 3, 4, 6, 8], rates, strict=True)}
    )
    _, *trends = verdict_paragraphs(summarise([tmp_path]))
    assert trends == ([f"As width goes from 2 to 8, the wins of beam {course}."] if course else [])


def test_a_rule_is_priced_for_each_player_against_itself(cli):
    write_run("usual", {group("a"): wins(90), group("b"): wins(20)})
    write_run("strict", {group("a", transfer=False): wins(60), group("b", transfer=False): wins(21)})
    out = cli("report", "strict", "usual").out
    assert (
        "For a, going from the usual rules to no transfer costs 30.0 points (gap -30.0, 95% interval -39.6 "
        "to -21.9)." in out
    )
    assert re.search(r"For b, .* seems to add 1.0 points .*, but that could be chance\.", out)
    assert "Warning" not in out and "best" not in out
    chosen = cli("report", "strict", "usual", "--group", "a", "--baseline", "a / no transfer").out
    assert "\na beats no transfer by 30.0 points" in chosen


def test_a_rules_price_comes_with_warnings_where_it_would_mislead(cli):
    write_run("up", {group("expert"): wins(90), group("sampler"): wins(80)})
    write_run("down", {group("sampler", face_down=True): wins(80)})
    out = cli("report", "up", "down").out
    assert "The player changed" not in out and "on the same deals: expert / face up." in out
    assert "Warning: sampler never looks at hidden cards" in out and "fresh seed" not in out
    mixed = cli("report", "up", "down", "--group", "expert", "--group", "sampler / face down").out
    assert "The player changed" in mixed
    assert "playbook plays both face up and face down" in out and "playbook plays both" in mixed


def test_the_player_that_the_advice_names_does_use_what_it_sees():
    games = [player("playbook", rules=rules).play(1000, range(20), rules) for rules in (Rules(), FACE_DOWN)]
    assert games[0].tolist() != games[1].tolist()


@pytest.mark.parametrize("both_ways", [False, True])
def test_the_solver_beside_sampler_gives_the_most_that_sight_is_worth(cli, both_ways):
    up = {group("solver", "own"): solved("w" * 100)} | ({group("sampler"): wins(85)} if both_ways else {})
    write_run("up", up)
    write_run("down", {group("sampler", face_down=True): wins(85)})
    out = cli("report", "up", "down").out
    assert f"Seeing the cards is worth at most {100 * tango(15, 0, 100)[1]:.1f} points." in out
    assert "The player changed" not in out


@pytest.mark.parametrize(("rate", "is_advised"), [(49, False), (51, True)])
@pytest.mark.parametrize("baseline", [None, "when-stuck"])
def test_more_deals_are_advised_only_for_a_candidate_that_leads(tmp_path, rate, is_advised, baseline):
    write_run(tmp_path, {group("a"): wins(50), group("a", "opening"): wins(rate)})
    assert ("deals of a fresh seed" in verdict(summarise([tmp_path], baseline))) == is_advised


@pytest.mark.parametrize("rate", [30, 49, 51, 70])
@pytest.mark.parametrize("baseline", [None, "when-stuck", "opening"])
def test_a_gap_is_signed_as_in_the_table(tmp_path, rate, baseline):
    write_run(tmp_path, {group("a"): wins(50), group("a", "opening"): wins(rate)})
    report = summarise([tmp_path], baseline)
    table = standings_table(report)
    row = dict(zip(table.headings, table.rows[1], strict=True))
    assert f" {row['Gap']}, 95% interval {row['95% interval']})" in verdict_paragraphs(report)[0]


@pytest.mark.parametrize("baseline", [None, "long", "short", "shifted"])
def test_standings_add_up_whoever_played_more(tmp_path, baseline):
    write_run(tmp_path, {group("long"): with_skill(0.6, 1000, 1), group("short"): with_skill(0.8, 100, 2)})
    write_run(tmp_path, {group("shifted"): with_skill(0.3, 250, 3)}, start=50)
    table = standings_table(summarise([tmp_path], baseline))
    centre, *rows = (dict(zip(table.headings, row, strict=True)) for row in table.rows)
    for row in rows:
        rival = row.get("Baseline" if baseline else "Leader") or centre["Won"]
        assert float(row["Won"][:-1]) - float(rival[:-1]) == pytest.approx(float(row["Gap"]), abs=0.11)
    assert len(rows) == 2 and (baseline == "long" or any(" of 1,000" in row["In all"] for row in rows))


def test_groups_without_shared_deals_are_named(say, tmp_path):
    write_run(tmp_path, {group("far"): wins(100)}, start=5000)
    assert "No group shares another's deals" in say(a=wins(10))
    assert say(b=wins(50)).endswith("Left out, for want of a rival on the same deals: far.")
