"""Every page's examples run, in order, in an empty folder and at small sizes. Its links lead somewhere."""

import importlib
import inspect
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import ROOT

import crescent_cli
from crescent_cli.tuning import MIN_BUDGET
from scripts.benchmarks import diagnosing
from scripts.benchmarks.__main__ import TABLES

README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("results/*.md"))]
INSTALL = re.compile(r"^python3 -m venv .*? pip install [^&]*&& ", re.MULTILINE)
NOT_RUN = re.compile(r"^dask |DASK_|\bpytest\b| --browser", re.MULTILINE)
"""What needs a cluster, this suite itself, and what serves until it is stopped."""

MOST = {"--games ": 4, "games=": 4, "--deals ": 30, "simulate(": 30, "--nodes ": 20_000, "nodes=": 20_000}
"""No example's number after these words is larger."""
SMALL_DIAGNOSIS = ["--games", 4, "--nodes", 300]
LEAST = {
    "--deals": 20,
    "--nodes": 300,
    "--share": 0.0002,
    "--rounds": 4,
    "--effort": 1,
    "--losses": 1,
    "--rows": 256,
    "--groups": 2,
}
"""A script's example is parsed as it is written, and then run with those of these options that it has."""
LEAST_OF = {
    "benchmarks policies": ["--policy", "greedy", "100"],
    "benchmarks diagnose": ["--games", "2"],
    "benchmarks browser": ["--games", "1"],
    "checks.keystrokes": ["--games", "2"],
    "benchmarks scale": ["--deals", "100"],
    "benchmarks face-down": ["--effort", "1", "5"],
}
ONLY_PARSED = {"benchmarks master", "benchmarks plug-ins", "benchmarks first-wait"}
"""These have no small size."""
RUN_BY_THEIR_OWN_TESTS = {
    *(f"studies.{name}" for name in ("ladder", "playbook", "reshuffles", "rules", "winnability")),
    "training.master",
    "check_losses",
    "checks.coach",
}
"""`test_scripts.py` runs these, and checks what they write."""


def blocks(page):
    """Each fenced example's language and text."""
    return re.findall(
        r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def shrunk(text):
    return "".join(map(shrunk_line, text.splitlines(keepends=True)))


def shrunk_line(text):
    if re.search(r"\btune\b", text):  # its least budget is more than `MOST` allows
        return re.sub(r"(?<=--deals )\d+|(?<=tune\()\d+", str(MIN_BUDGET), text)
    for lead, most in MOST.items():
        text = re.sub(
            rf"(?<={re.escape(lead)})\d[\d_]*", lambda size, most=most: str(min(most, int(size[0]))), text
        )
    return text


class Reader:
    """Follows a page. What it can, it runs in this process, since starting Python takes most of the time."""

    def __init__(self, cli, monkeypatch):
        self.cli, self.monkeypatch, self.names = cli, monkeypatch, {}
        self.scripts_run = RUN_BY_THEIR_OWN_TESTS | ONLY_PARSED

    def python(self, text):
        named = re.match(r"# (\S+\.py)\n", text)
        path = Path(named[1] if named else "example.py")
        path.write_text(text, encoding="utf-8")
        self.names = runpy.run_path(str(path), self.names, "__main__")

    def sh(self, text):
        text = INSTALL.sub("", text).replace("\\\n", "")
        if re.search(r"^(for|while|if|cd|export) |^\w+=|<<", text, re.MULTILINE):
            return self.bash(text)  # its lines depend on one another
        for command in re.split(r"\n| && ", text):
            needs_a_shell = re.search(r"[|<>$*;]", command) and not re.match("python (-m )?scripts", command)
            match [] if needs_a_shell else shlex.split(command, comments=True):
                case ["crescent", *arguments]:
                    if arguments[0] == "diagnose":  # an example's own limits come later, and so they count
                        arguments[1:1] = SMALL_DIAGNOSIS
                    status, _, err = self.cli(*arguments)
                    assert status == 0, f"{command}\n{err}"
                case ["python", path, *arguments] if path.startswith("scripts/"):
                    self.script(Path(path).stem, arguments)
                case ["python", "-m", module, *arguments] if module.startswith("scripts."):
                    self.script(module.removeprefix("scripts."), arguments)
                case _ if command:
                    self.bash(command)

    def script(self, name, arguments):
        if name == "benchmarks":
            name, command = f"benchmarks {arguments[0]}", TABLES[arguments.pop(0)]
        else:
            command = importlib.import_module(f"scripts.{name}").main
        command.make_context(name, arguments)
        if name in self.scripts_run:  # made small, all of a script's examples are the same command
            return
        self.scripts_run.add(name)
        flags = [option.opts[0] for option in command.params]
        least = LEAST_OF.get(name) or [f"{flag}={LEAST[flag]}" for flag in flags if flag in LEAST]
        assert least, f"say how to make {name} small"
        if "--out" in flags:
            least.append(f"--out={name}")  # training would replace the package's weights
        if name.startswith("training"):
            self.monkeypatch.setattr("scripts.training.lessons.GAMES_PER_ROUND", 40)
        self.monkeypatch.setattr(sys, "argv", [name, *least])
        done = CliRunner().invoke(command, least, catch_exceptions=False)
        assert done.exit_code == 0, done.output

    def bash(self, text):
        script = f'crescent() {{ python -m crescent_cli "$@"; }}\n{text}'
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script], input="", capture_output=True, text=True
        )
        assert done.returncode == 0, f"{text}\n{done.stderr}"


@pytest.fixture
def reader(cli, monkeypatch, measured_here):
    monkeypatch.setattr(diagnosing, "PAIRS", diagnosing.PAIRS[:1])
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copytree(ROOT / "examples", "examples")
    return Reader(cli, monkeypatch)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def marked(page):
    has_only_scripts = all(text.startswith("python -m scripts.") for _, text in blocks(page))
    return pytest.param(page, marks=[pytest.mark.scripts] if has_only_scripts else [])


@pytest.mark.slow
@pytest.mark.parametrize("page", [marked(page) for page in PAGES if blocks(page)], ids=name_of)
def test_the_examples_run(reader, page):
    for language, text in blocks(page):
        if not NOT_RUN.search(text):
            getattr(reader, language)(shrunk(text))


@pytest.mark.parametrize("text", ["crescent show 17 --colour", "crescent show x | cat", "crescent report"])
def test_a_wrong_example_fails(reader, text):
    with pytest.raises(AssertionError, match="Error"):
        reader.sh(f"crescent show 17\n{text}\ncrescent show 17\n")


def test_ci_calls_the_readmes_test_command():
    (command,) = (text for _, text in blocks(README) if "pytest" in text)
    assert command in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_signatures_in_the_manual_mark_keyword_only_arguments():
    text = "\n".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    checked = 0
    for name, arguments in re.findall(r"`([\w.]+)\(([a-z*][^`]*)\)`", text):
        if name.split(".")[0] in crescent_cli.__all__:
            real = inspect.signature(attrgetter(name)(crescent_cli)).parameters
            positional = re.findall(r"(?:^|, )(\w+)", arguments.partition("*")[0])
            kinds = {real[each].kind for each in positional if each in real}
            assert inspect.Parameter.KEYWORD_ONLY not in kinds, name
            checked += 1
    assert checked >= 10


def test_four_reshuffles_are_credited_to_crescent_four():
    lines = [line for page in PAGES for line in page.read_text(encoding="utf-8").splitlines()]
    claims = [line for line in lines if "Pretty Good Solitaire" in line]
    assert claims and all("Crescent Four" in line for line in claims)


def test_the_advice_for_other_readers_keeps_every_row_and_column(reader):
    reader.sh("crescent simulate --deals 3 --policy random")
    reader.sh("crescent simulate --deals 3 --policy random --face-down --out results/runs/unseen")
    (text,) = (text for _, text in blocks(ROOT / "docs/runs.md") if "polars" in text)
    reader.python(text)
    assert (
        reader.names["rows"].select("face_down").order("face_down").fetchall()
        == [(True,)] * 3 + [(None,)] * 3
    )
