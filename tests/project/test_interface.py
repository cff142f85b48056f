"""A program written against release 1.0 keeps working: its names, signatures and flags are still there."""

import tomllib

import click
import pytest
from interface import command_facts, facts, signature_facts
from support import DATA, ROOT

SCRIPTS = """benchmark compare_reshuffles measure_report random_kills scale study_ladder study_reshuffles
    study_rules study_tips study_winnability train"""


def test_all_that_was_released_still_holds():
    released, today = (DATA / "interface_1.0.txt").read_text().splitlines(), set(facts())
    assert len(released) == 397
    assert [fact for fact in released if fact not in today] == []


def test_the_entry_point_and_the_documented_scripts_are_where_they_were():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["scripts"]["crescent"] == "crescent_cli.cli:main"
    assert set(SCRIPTS.split()) <= {path.stem for path in ROOT.glob("scripts/*.py")}


@pytest.mark.parametrize(
    ("changed", "holds"),
    [
        (lambda deal, seed=0, rules=None, *, out=None, more=1: None, True),
        (lambda deal, seed=0, out=None: None, True),
        (lambda deal, seed=0: None, False),
        (lambda deal, seed=1, *, out=None: None, False),
        (lambda index, seed=0, *, out=None: None, False),
        (lambda deal, *, seed=0, out=None: None, False),
        (lambda deal, rules=None, seed=0, *, out=None: None, False),
        (lambda deal, seed=0, *, more, out=None: None, False),
    ],
)
def test_only_an_addition_keeps_a_signature_s_facts(changed, holds):
    released = signature_facts("f", lambda deal, seed=0, *, out=None: None)
    assert (set(released) <= set(signature_facts("f", changed))) == holds


@pytest.mark.parametrize(
    ("flags", "changes", "holds"),
    [
        (["--format", "-f"], {"type": click.Choice(["text", "json", "csv"])}, True),
        (["--form"], {}, False),
        (["--format"], {"type": click.Choice(["text"])}, False),
        (["--format"], {"default": "json"}, False),
        (["--format"], {"required": True}, False),
    ],
)
def test_only_an_addition_keeps_a_command_s_facts(flags, changes, holds):
    def facts_with(flags, **changes):
        option = click.Option(flags, **{"type": click.Choice(["text", "json"]), "default": "text"} | changes)
        return set(command_facts("c", click.Command("c", params=[option])))

    assert (facts_with(["--format"]) <= facts_with(flags, **changes)) == holds
