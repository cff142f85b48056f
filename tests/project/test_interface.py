"""A program written against a release keeps working: its names, signatures, flags and fields are there."""

import importlib
import shlex
import tomllib

import click
import pytest
from interface import command_facts, facts, field_facts, output_facts, signature_facts
from support import DATA, ROOT

from crescent_cli.policies.plugins.fingerprint import FIRST_HOMES


def recorded(kind, release):
    return (DATA / f"{kind}_{release}.txt").read_text().splitlines()


@pytest.mark.parametrize(("release", "count"), [("1.0", 397), ("1.1", 579)])
def test_all_that_was_released_still_holds(release, count):
    released, today = recorded("interface", release), set(facts())
    today |= {fact.replace(home, first) for fact in today for home, first in FIRST_HOMES.items()}
    assert len(released) == count
    assert [fact for fact in released if fact not in today] == []


@pytest.fixture(scope="module")
def fields():
    return set(field_facts())


@pytest.mark.parametrize(("release", "count"), [("1.0", 263), ("1.1", 507)])
def test_json_and_csv_only_gain_fields(fields, release, count):
    released = recorded("fields", release)
    assert len(released) == count
    assert [fact for fact in released if fact not in fields] == []


def test_the_entry_point_is_where_it_was():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["scripts"]["crescent"] == "crescent_cli.cli:main"


@pytest.mark.parametrize("line", sorted({*recorded("scripts", "1.0"), *recorded("scripts", "1.1")}))
def test_a_script_takes_what_a_release_s_docs_gave_it(line, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    monkeypatch.chdir(tmp_path)
    name, *arguments = shlex.split(line)
    script = importlib.import_module(name.removesuffix(".py"))
    if hasattr(script, "main") or arguments:
        script.main.make_context(name, arguments.copy())
        # Given twice, an option that may not be repeated parses, but loses its first value.
        single = [flag for option in script.main.params if not option.multiple for flag in option.opts]
        assert [flag for flag in single if arguments.count(flag) > 1] == []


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


@pytest.mark.parametrize(
    ("form", "released", "changed", "holds"),
    [
        ("json", '{"a": [{"b": 1}]}', '{"c": null, "a": [{"d": "", "b": 2}]}', True),
        ("json", '{"a": [{"b": 1}]}', '{"a": [{"c": 1}]}', False),
        ("json", '{"a": [{"b": 1}]}', '{"a": [{"b": "1"}]}', False),
        ("json", '{"a": [{"b": 1}]}', '{"a": {"b": 1}}', False),
        ("json", '{"a": 1}\n{"a": null}', '{"a": 1}\n{}', False),
        ("csv", "a,b", "a,b,c", True),
        ("csv", "a,b", "a,c,b", False),
    ],
)
def test_only_an_addition_keeps_an_output_s_facts(form, released, changed, holds):
    assert (set(output_facts(released, form)) <= set(output_facts(changed, form))) == holds
