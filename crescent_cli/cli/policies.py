"""`crescent policies`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from crescent_cli.cli.options import output_options
from crescent_cli.cli.output import results, warn
from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules
from crescent_cli.policies.base import parameters_of
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.option_text import read_choices
from crescent_cli.policies.pairing import peeks
from crescent_cli.policies.parameters import spell
from crescent_cli.policies.registry import POLICY, STRATEGY, Role

TITLES = {POLICY: "Policies", STRATEGY: "Reshuffle strategies"}
WIDTH = 80
FOOTER = """\
Set parameters after a colon, and sweep them with slashes:
  --policy beam:width=1/4/16 --reshuffle-strategy opening:count=2
Name your own class as file.py:Class or package.module:Class."""


@click.command()
@output_options("json")
def command(form: str, out: Path | None) -> None:
    """List the policies, the strategies and their parameters.

    Those of installed plug-in packages are listed too.

    \b
    Examples:
      crescent policies
      crescent policies --format json
    """
    listing = {}
    page = click.HelpFormatter(width=WIDTH)
    with results(out) as stream:
        for role, title in TITLES.items():
            choices = list(_on_offer(role))
            listing[title.lower().replace(" ", "_")] = [_entry(choice, role) for choice in choices]
            with page.section(f"{title} ({role.option})"):
                page.write_dl([row for choice in choices for row in _rows(choice, role)])
        text = f"{page.getvalue()}\n{FOOTER}"
        print(json.dumps(listing, indent=2) if form == "json" else text, file=stream)


def _on_offer(role: Role) -> Iterator[Choice]:
    """The built-in and installed ones, at their defaults."""
    for name in [*role.builtins(), *role.entry_points()]:
        try:
            yield from read_choices(name, role)
        except InputError as error:
            warn(f"the installed {role.noun} {name} is left out: {error}")


def _entry(choice: Choice, role: Role) -> dict[str, Any]:
    return {
        "name": choice.origin.name,
        "full_name": choice.name,
        "version": choice.version,
        "description": (choice.load().__doc__ or "").strip().partition("\n")[0],
        "default": choice.origin.name == role.default(Rules()),
        "face_down": not peeks(choice),
        "plugin": choice.is_plugin,
        "parameters": [
            {
                "name": key,
                "type": declared.kind.__name__,
                "default": declared.default,
                "low": declared.low,
                "high": declared.high,
                "description": declared.description,
            }
            for key, declared in parameters_of(choice.load()).items()
        ],
    }


def _rows(choice: Choice, role: Role) -> Iterator[tuple[str, str]]:
    entry = _entry(choice, role)
    name = entry["name"]
    if entry["default"]:
        name += " (default)"
    elif choice.is_plugin:
        name += " (plug-in)"
    remark = " Face up only." if peeks(choice) else ""
    if entry["name"] == role.default(Rules(face_down=True)) and not entry["default"]:
        remark = " The default with --face-down."
    yield name, entry["description"] + remark
    for key, declared in parameters_of(choice.load()).items():
        # A switch's default already shows what it takes.
        takes = "" if declared.kind is bool else f"Takes {declared.accepts}."
        yield f"  {key}={spell(declared.default)}", f"{declared.description} {takes}".strip()
