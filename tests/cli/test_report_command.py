import csv
import io
import itertools
import json
import os
from pathlib import Path

import pytest
from made_up import HOSTILE, group, played, solved, with_skill, write_run
from markdown_it import MarkdownIt

from crescent_cli.reports.analysis.summary import summarise
from crescent_cli.reports.formats.documents import escape, text_report

A, B = group("a"), group("b")
FORMS = ["text", "json", "csv", "markdown", "html"]


def two_groups(folder="run"):
    return write_run(folder, {A: played([0, 0, 0, 7]), B: played([0, 4, 9, 0])})


def test_json_has_the_promised_fields(cli):
    report = json.loads(cli("report", two_groups(), "--format", "json").out)
    assert report["groups"][0].items() >= {
        "id": A.id, "reshuffles_allowed": 3, "transfer": True, "takeback": True, "policy": "a",
        "reshuffle_strategy": "when-stuck", "policy_version": "1", "strategy_version": "1", "deals": 4,
        "wins": 3, "unknown": 0, "win_rate": 0.75, "mean_cards_left": 1.75, "mean_nodes": None,
    }.items()  # fmt: skip
    assert report["groups"][0]["ci_low"] == pytest.approx(0.3006, abs=1e-4)
    (pair,) = report["comparisons"]
    assert pair.items() >= {
        "a": A.id, "b": B.id, "deals": 4, "undecided": 0, "only_a": 2, "only_b": 1, "difference": 0.25,
        "p_value": 1, "p_adjusted": 1,
    }.items()  # fmt: skip
    assert pair["ci_low"] < 0.25 < pair["ci_high"]


@pytest.mark.parametrize("table", ["groups", "comparisons"])
def test_csv_holds_what_json_does(cli, table):
    records = json.loads(cli("report", two_groups(), "--format", "json").out)[table]
    lines = list(csv.DictReader(io.StringIO(cli("report", "run", "--format", "csv", "--table", table).out)))
    assert lines == [{key: "" if cell is None else str(cell) for key, cell in row.items()} for row in records]


def test_with_no_argument_it_reads_the_latest_run(cli):
    os.utime(write_run("results/runs/z", {A: played([0])}) / "_run.json", (0, 0))
    write_run("results/runs/b", {B: played([0])})
    assert "b won 1 of 1 deal" in cli("report").out


def test_rare_wins_do_not_round_to_nothing(cli):
    out = cli("report", write_run("run", {A: played([0] * 12 + [59] * 999_988)})).out
    assert "won 12 of 1,000,000 deals: 0.0012%" in out
    assert "0.0%" not in out


def test_won_proved_lost_and_unknown_stand_apart(cli):
    out = cli("report", write_run("run", {group("solver", "own"): solved("wwwll?")})).out
    headings, _, cells = out.split("How games ended\n")[1].splitlines()[:3]
    assert headings.split() == ["Group", "Won", "Proved", "lost", "Unknown"]
    assert cells.split() == ["solver", "3", "2", "1"]


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_people_are_told_the_leaders_rate_and_what_the_ends_mean(cli, form):
    out = cli("report", two_groups(), "--format", form).out
    assert "a won 3 of 4 deals: 75.0%" in out
    assert "Dead: no reshuffle was left" in out and "Stalled: the game was not dead" in out


def test_face_up_and_face_down_runs_pair_on_their_shared_deals(cli):
    write_run("up", {A: played([0, 0, 0, 7])})
    write_run("down", {group("a", face_down=True): played([0, 5, 5])}, start=1)
    report = json.loads(cli("report", "down", "up", "--format", "json").out)
    assert [(row["label"], row["face_down"]) for row in report["groups"]] == [
        ("a / face up", False),
        ("a / face down", True),
    ]
    assert [(pair["deals"], pair["only_a"], pair["only_b"]) for pair in report["comparisons"]] == [(3, 1, 0)]
    assert "take-back on, face down\n" in cli("report", "down").out
    assert "face" not in cli("report", "up").out + cli("report", "up", "--format", "csv").out


@pytest.mark.slow
def test_many_long_names_fit_a_terminal(tmp_path):
    names = [
        "mine.py:Mine:" + ",".join(f"long_switch_{n}={value}" for n, value in enumerate(values))
        for values in itertools.product(["true", "false"], repeat=6)
    ]
    write_run(tmp_path / "r", {group(name): with_skill(n / 64, 200, n) for n, name in enumerate(names)})
    report = summarise([tmp_path / "r"])
    assert len(report.comparisons) == 64 * 63 // 2
    assert max(map(len, text_report(report, 80).splitlines())) <= 80
    assert len(text_report(report).splitlines()) < 7 * 64


@pytest.mark.parametrize("form", FORMS)
def test_an_unfinished_run_says_so_in_every_form(cli, form):
    write_run("run", {A: played([]), B: played([])}, asked=range(100))
    result = cli("report", "run", "--format", form)
    assert result.status == 0
    assert "unfinished" in (result.err if form == "csv" else result.out)


def test_rows_beyond_a_gap_do_not_count(cli):
    write_run("run", {A: played([5] * 10)}, asked=range(100))
    write_run("run", {A: played([0] * 50)}, asked=range(100), start=11)
    result = cli("report", "run", "--format", "json")
    assert [(row["deals"], row["wins"]) for row in json.loads(result.out)["groups"]] == [(10, 0)]
    assert "unfinished" in result.err


def test_a_damaged_part_is_named_and_nothing_is_overwritten(cli):
    part = next(two_groups().glob("*.parquet"))
    part.write_bytes(part.read_bytes()[:-20])
    Path("old.txt").write_text("kept")
    result = cli("report", "run", "--out", "old.txt")
    assert (result.status, result.out, Path("old.txt").read_text()) == (1, "", "kept")
    assert part.name in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no run"),
        (["nowhere"], "no run at nowhere"),
        (["run", "--baseline", "nobody"], "no group is called"),
        (["run", "--baseline", "when-stuck"], "Add --within policy"),
        (["run", "--within", "policy", "--baseline", "a"], "the baseline is a strategy"),
        (["run", "--within", "rules"], "'policy', 'strategy'"),
        (["run", "--table", "groups"], "--format csv"),
        (["run", "--plot-format", "svg"], "--plots DIR"),
        (["run", "--plots", "file/charts"], "cannot save charts"),
        (["run", "--plots", "run/charts"], "inside the run"),
        (["run", "--out", "run/report.txt"], "inside the run"),
        (["run", "--out", "missing/report.txt"], "cannot write"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, cause):
    two_groups()
    Path("file").touch()
    result = cli("report", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_names_stay_text_in_markdown(cli):
    write_run("run", {group(HOSTILE): played([0] * 20), B: played([1] * 20)})
    tokens = MarkdownIt("commonmark").enable("table").parse(cli("report", "run", "--format", "markdown").out)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert [child.content for child in inline].count(HOSTILE) == 3
    assert inline[-1].content.startswith(f"{HOSTILE} is best.")


@pytest.mark.parametrize(
    "name", ["# a", "- a", "1. a", "> a", "__main__:A", "~~a~~", "![a](b)", "a_b \\", "<b>"]
)
def test_markdown_shows_a_name_that_opens_a_paragraph(name):
    opening, inline, _ = MarkdownIt("commonmark").enable("strikethrough").parse(escape(name))
    assert (opening.type, [child.content for child in inline.children]) == ("paragraph_open", [name])


def test_names_stay_text_in_csv_and_on_a_terminal(cli):
    write_run("run", {group(HOSTILE): played([0]), group("x\x1b[2J\ny"): played([1])})
    first, _ = csv.DictReader(io.StringIO(cli("report", "run", "--format", "csv").out))
    assert first["policy"] == first["label"] == f"'{HOSTILE}"
    assert "x\\x1b[2J\\ny" in cli("report", "run").out
