import csv
import io
import itertools
import json
import os
import shutil
import subprocess
from pathlib import Path

import markupsafe
import pytest
from made_up import HOSTILE, group, played, solved, with_skill, write_run
from markdown_it import MarkdownIt

from crescent_cli.reports.analysis.summary import summarise
from crescent_cli.reports.formats.documents import written
from crescent_cli.reports.formats.pages import escape
from crescent_cli.runs.storage.manifest import PluginRecord, read_manifest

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
    out = cli("report", write_run("run", {group("solver", "own"): solved("wwwll?")}), "--full").out
    headings, _, cells = out.split("How games ended\n")[1].splitlines()[:3]
    assert headings.split() == ["Group", "Won", "Proved", "lost", "Unknown"]
    assert cells.split() == ["solver", "3", "2", "1"]


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_other_tables_wait_for_full(cli, form):
    short, full = (cli("report", two_groups(), "--format", form, *more).out for more in ([], ["--full"]))
    assert "75.0%" in short and "Dead" not in short and A.id not in short
    assert "Dead: no reshuffle was left" in full and "Stalled: the game was not dead" in full and A.id in full


def stopped_grid():
    """Two policies under six strategies, of which the weakest three were dropped."""
    strategies = {"when-stuck": 1, **{f"timing.py:Patient:turns={2**n}": 0.2 * n for n in range(1, 6)}}
    rows = {
        group(policy, strategy): with_skill(rate * share, 1500, n)[: 500 if share < 0.7 else None]
        for policy, rate in [("expert", 0.94), ("tips", 0.2)]
        for n, (strategy, share) in enumerate(strategies.items())
    }
    return write_run("run", rows, stopped=True), rows


def test_only_a_group_that_lost_its_own_contest_is_called_dropped(cli):
    rows = {
        group(policy, strategy): with_skill(rate, deals)
        for policy, rate, deals in [("expert", 0.94, 1500), ("tips", 0.2, 1000)]
        for strategy in ("when-stuck", "never")
    }
    out = cli("report", write_run("run", rows, stopped=True), "--group", "when-stuck").out
    assert "clearly behind" in out and "(dropped)" not in out and "Groups can differ in deals" in out


def test_groups_that_differ_only_in_a_rule_are_listed_apart(cli):
    runs = [write_run(f"run{n}", {group("a", reshuffles=n): played([0] * 5)}) for n in (1, 2)]
    err = cli("report", *runs, "--baseline", "a").err
    assert "(a / 1 reshuffle)" in err and "(a / 2 reshuffles)" in err


def test_a_grid_of_twelve_is_short_and_says_which_groups_were_dropped(cli):
    run, rows = stopped_grid()
    lines = written(summarise([run]), "text", width=80).splitlines()
    assert max(map(len, lines)) <= 80
    assert len(lines) <= 45 and sum(line.startswith("Under ") for line in lines) == 2
    assert sum("(dropped)" in line for line in lines) == 6 and "--precision drops" in " ".join(lines)
    (row,) = (
        line.split()
        for line in cli("report", run).out.splitlines()
        if line.startswith("tips / timing.py:Patient:turns=2 ")
    )
    won, leader, gap = (float(cell.rstrip("%")) for cell in row[4:7])
    assert leader == pytest.approx(100 * (rows[group("tips")]["cards_left"][:500] == 0).mean())
    assert gap == pytest.approx(won - leader)


@pytest.mark.parametrize("form", ["json", "text"])
def test_chosen_groups_report_as_a_run_of_only_those(cli, form):
    run, rows = stopped_grid()
    write_run(run, {group("late"): played([0])}, asked=range(9))
    chosen = cli("report", run, "--group", "tips", "--group", "expert / when-stuck", "--format", form)
    run.rename("whole")
    write_run(
        run,
        {each: rows[each] for each in rows if each in (group("expert"),) or each.policy == "tips"},
        stopped=True,
    )
    assert chosen == cli("report", run, "--format", form) and chosen.status == 0


def test_a_label_names_a_group_everywhere(cli):
    write_run("run", {group("beam:width=4"): played([0] * 20), group("beam:width=2"): played([1] * 20)})
    options = "run", "--label", f"beam:width=4={HOSTILE.replace('=', '')}", "--label", "beam:width=2=Thin"
    assert "beam:width" not in cli("report", *options, "--full").out
    document = json.loads(cli("report", *options, "--baseline", "Thin", "--format", "json").out)
    assert [row["label"] for row in document["groups"]] == [HOSTILE.replace("=", ""), "Thin"]
    assert document["baseline"] == group("beam:width=2").id
    assert "<img" not in cli("report", *options, "--format", "html").out


def with_version(folder, letter, cards, since):
    write_run(folder, {group("mine.py:Mine", version=letter * 16): played([cards] * 20)})
    manifest = read_manifest(Path(folder))
    manifest.plugins["mine.py:Mine", letter * 16] = PluginRecord({}, since=since)
    manifest.write(Path(folder))


@pytest.mark.parametrize(
    ("folder", "times", "is_known"),
    [("z", [None, None], True), ("a", ["2027-01-01", "2027-01-02"], True), ("a", [None, None], False)],
)
def test_which_version_is_the_newer_comes_from_the_runs_and_not_from_file_times(cli, folder, times, is_known):
    with_version("z", "f", 1, times[0])
    with_version(folder, "a", 0, times[1])
    for part in Path("z").iterdir():
        os.utime(part, (0, 2**32))  # as if the older had been copied
    out = cli("report", folder, "z").out
    assert ("The newer Mine is best; the older Mine is 100" in out) == is_known
    assert ("ffffff, then aaaaaa (the latest)" in out) == ("newer" in out) == is_known
    assert "(version aaaaaa)" in out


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
    *lines, command = written(report, "text", width=80, full=True).splitlines()
    assert max(map(len, lines)) <= 80 and command.endswith(f"crescent diagnose {tmp_path / 'r'}")
    assert len(written(report, "text").splitlines()) < 64 + 20


@pytest.mark.parametrize("form", FORMS)
def test_an_unfinished_run_says_so_in_every_form(cli, form):
    write_run("run", {A: played([]), B: played([])}, asked=range(100))
    result = cli("report", "run", "--format", form)
    assert result.status == 0
    assert "unfinished" in (result.err if form == "csv" else result.out)
    command = "<code>crescent simulate</code>" if form == "html" else "`crescent simulate`"
    assert form == "csv" or f"the same {command} again" in result.out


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
        (["run", "--group", "a", "--group", "nobody"], "no group is called"),
        (["run", "--label", "a"], "GROUP=NAME"),
        (["run", "--label", "a= "], "empty"),
        (["run", "--label", "a=b"], "two groups would be called 'b'"),
        (["run", "--label", "when-stuck=Both"], "fits 2 groups"),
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
    shutil.rmtree("results")
    Path("file").touch()
    result = cli("report", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_names_stay_text_in_markdown(cli):
    write_run("run", {group(HOSTILE): played([0] * 20), B: played([1] * 20)})
    name = HOSTILE.replace("=", "")
    tokens = (
        MarkdownIt("commonmark")
        .enable("table")
        .parse(cli("report", "run", "--format", "markdown", "--label", f"b={name}").out)
    )
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert [child.content for child in inline].count(HOSTILE) == 1
    assert any(child.content.startswith(f"Mine is best; {name} is 100") for child in inline)


@pytest.mark.skipif(not shutil.which("bash"), reason="no bash")
@pytest.mark.parametrize(
    "name", ["two  spaces", "-dash", "~root", "it's ```$(x)``` *", "new\nline", "a" * 90]
)
def test_a_command_is_code_and_can_be_pasted_whatever_the_run_is_called(cli, name):
    write_run(f"./{name}", {A: played([1] * 20)}, command="crescent simulate --out 'a  ```b'")
    markdown = MarkdownIt("commonmark").parse(cli("report", f"./{name}", "--format", "markdown").out)
    pointer, filled_by = (token.content.rstrip("\n") for token in markdown if token.type == "fence")
    assert filled_by == "crescent simulate --out 'a  ```b'"
    assert pointer in written(summarise([name]), "text", width=40)
    assert f"<code>{markupsafe.escape(pointer)}</code>" in written(summarise([name]), "html")
    script = f'crescent() {{ test -d "$2" && printf %s "$2"; }}; {pointer}'
    word = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True).stdout
    assert Path(word) == Path(name) and not word.startswith(("-", "~"))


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
