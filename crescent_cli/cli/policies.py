"""`crescent policies`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crescent_cli.cli.options import format_option, out_option
from crescent_cli.cli.output import results
from crescent_cli.policies.parameters import spell

if TYPE_CHECKING:
    from crescent_cli.policies.catalogue import Entry

WIDTH = 80
FOOTER = """\
Set parameters after a colon, and sweep them with slashes:
  --policy beam:width=1/4/16 --reshuffle-strategy opening:count=2
Name your own class as file.py:Class or package.module:Class."""


@click.command()
@format_option("json")
@out_option
def command(form: str, out: Path | None) -> None:
    """List the policies, the strategies and their parameters.

    Those of installed plug-in packages are listed too.

    \b
    Examples:
      crescent policies
      crescent policies --format json
    """
    from crescent_cli.policies.catalogue import catalogue
    from crescent_cli.policies.registry import POLICY, STRATEGY

    with results(out) as stream:
        policies, policy_warnings = catalogue(POLICY)
        strategies, strategy_warnings = catalogue(STRATEGY)
        for warning in policy_warnings + strategy_warnings:
            click.echo(f"Warning: {warning}", err=True)
        if form == "json":
            listing = {
                "policies": [_as_json(entry) for entry in policies],
                "reshuffle_strategies": [_as_json(entry) for entry in strategies],
            }
            print(json.dumps(listing, indent=2), file=stream)
        else:
            page = click.HelpFormatter(width=WIDTH)
            with page.section("Policies (--policy)"):
                page.write_dl(list(_rows(policies)))
            with page.section("Reshuffle strategies (--reshuffle-strategy)"):
                page.write_dl(list(_rows(strategies)))
            print(page.getvalue(), FOOTER, sep="\n", file=stream)


def _as_json(entry: "Entry") -> dict[str, Any]:
    return {
        "name": entry.name,
        "full_name": entry.full_name,
        "version": entry.version,
        "description": entry.description,
        "default": entry.is_default,
        "face_down": entry.plays_face_down,
        "plugin": entry.is_plugin,
        "parameters": [
            {
                "name": key,
                "type": declared.kind.__name__,
                "default": declared.default,
                "low": declared.low,
                "high": declared.high,
                "description": declared.description,
            }
            for key, declared in entry.parameters.items()
        ],
    }


def _rows(entries: "list[Entry]") -> Iterator[tuple[str, str]]:
    for entry in entries:
        note = " (default)" if entry.is_default else " (plug-in)" if entry.is_plugin else ""
        remark = "" if entry.plays_face_down else " Face up only."
        if entry.is_face_down_default and not entry.is_default:
            remark = " The default with --face-down."
        yield entry.name + note, entry.description + remark
        for key, declared in entry.parameters.items():
            # A switch's default already shows what it takes.
            takes = "" if declared.kind is bool else f"Takes {declared.accepts}."
            yield f"  {key}={spell(declared.default)}", f"{declared.description} {takes}".strip()
