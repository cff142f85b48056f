"""Runs the same commands here, on emulated arm64 Linux and under Wine, and compares what they give.

    python -m scripts.checks.platforms --folder ../platforms

It plays every built-in policy, resumes a run, solves, reports and diagnoses. The exit status is 1 if a
command fails, or if a row or an answer differs. It needs Debian on x86-64, with micromamba and uv, and
installs nothing on the system. A rerun reuses the folder, but installs the checkout afresh.
"""

import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any, NamedTuple

import click
import pyarrow.parquet as pq

from crescent_cli.reports.tabular import markdown_table

ROOT = Path(__file__).resolve().parents[2]
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
TOOLS = ("apt-get", "dpkg", "micromamba", "uv")
TIMINGS = {"seconds", "seconds_per_deal"}
TOLERANCE = 1e-9  # relative, for statistics: maths libraries round differently. Rows hold no floats
MOST_SHOWN = 5
# Nothing from outside may be imported, and bytecode is kept because emulated compiling is slow.
CLEAN = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
DESCRIBE = (
    "import platform as p; from importlib.metadata import version; "
    "print(f'{p.system()} {p.machine()}, Python {p.python_version()}, numba', version('numba'))"
)

Results = dict[str, dict[str, Any]]
"""For each check, the command's `answer` and any `rows`. Only an `error`, if it failed."""


class Platform(NamedTuple):
    command: list[object]
    """Starts its Python."""
    environment: dict[str, str]
    destination: list[object]
    """The options that make uv install for it."""

    def python(self, *arguments: object) -> str:
        return run(*self.command, *arguments, **CLEAN, **self.environment)

    def crescent(self, *arguments: object) -> str:
        return self.python("-m", "crescent_cli", *arguments)


def run(*command: object, **environment: str) -> str:
    """Uses pipes, unlike the benchmarks: under Wine, Python cannot start with a file as its output."""
    words = list(map(str, command))
    done = subprocess.run(
        words, input="", capture_output=True, encoding="utf-8", errors="replace", env=os.environ | environment
    )
    expect(done.returncode == 0, f"{shlex.join(words)} failed\n{done.stderr}".strip())
    return done.stdout


def native(home: Path) -> Platform:
    run("uv", "venv", "--allow-existing", "--python", sys.executable, home / "python")
    python = home / "python/bin/python"
    return Platform([python], {"CRESCENT_CACHE_DIR": str(home / "cache")}, ["--python", python])


def arm64(home: Path) -> Platform:
    debian, prefix = fetch(home, ["qemu-user-static"], "linux-aarch64", "sysroot_linux-aarch64")
    qemu = shlex.quote(str(debian / "usr/bin/qemu-aarch64-static"))
    sysroot = shlex.quote(str(prefix / "aarch64-conda-linux-gnu/sysroot"))
    python = shlex.quote(str(prefix / f"bin/python{PYTHON}"))
    # `-0` makes the wrapper `sys.executable`, so that workers start in the emulator too.
    wrapper = prefix / "bin/emulated-python"
    wrapper.write_text(f'#!/bin/sh\nexec {qemu} -cpu neoverse-n1 -L {sysroot} -0 "$0" {python} "$@"\n')
    wrapper.chmod(0o755)
    destination = foreign(prefix / f"lib/python{PYTHON}/site-packages", "aarch64-manylinux_2_28")
    return Platform([wrapper], {"CRESCENT_CACHE_DIR": str(home / "cache")}, destination)


def windows(home: Path) -> Platform:
    debian, prefix = fetch(home, ["wine", "wine64", "libwine", "libz-mingw-w64"], "win-64")
    # Debian's installer would put this library where Wine looks for it.
    libraries = debian / "usr/lib/x86_64-linux-gnu/wine/x86_64-windows"
    shutil.copy(debian / "usr/x86_64-w64-mingw32/lib/zlib1.dll", libraries)
    wine = debian / "usr/lib/wine/wine64"
    # The script that this replaces looks for the server only in the system's folders.
    shutil.copy(wine.with_name("wineserver64"), wine.with_name("wineserver"))
    environment = {
        "WINEPREFIX": str(home / "wine"),
        "WINELOADER": str(wine),
        "WINEDEBUG": "-all",
        # No offer to download Mono or Gecko, and Microsoft's C library, since Wine's lacks functions.
        "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",
        "CRESCENT_CACHE_DIR": "",  # Windows's usual place, which is inside WINEPREFIX
    }
    destination = foreign(prefix / "Lib/site-packages", "x86_64-pc-windows-msvc")
    return Platform([wine, prefix / "python.exe"], environment, destination)


EMULATED = {"arm64": arm64, "windows": windows}


def fetch(home: Path, debs: list[str], conda_platform: str, *conda_packages: str) -> tuple[Path, Path]:
    """The folders of the emulator and of the platform's Python, which are downloaded once."""
    debian = home / "debian"
    prefix = home / "python"
    done = home / f"fetched-{PYTHON}"
    if not done.exists():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        with tempfile.TemporaryDirectory() as downloads, chdir(downloads):
            run("apt-get", "download", *debs)
            for deb in Path().glob("*.deb"):
                run("dpkg", "--extract", deb, debian)
        source = ["--platform", conda_platform, "--override-channels", "--channel", "conda-forge"]
        run("micromamba", "create", "--yes", "--prefix", prefix, *source, f"python={PYTHON}", *conda_packages)
        done.touch()
    return debian, prefix


def foreign(packages: Path, target: str) -> list[object]:
    return ["--python", sys.executable, "--target", packages, "--python-platform", target]


def checks(policies: list[dict[str, Any]], deals: int) -> dict[str, str]:
    """The command of each check, in the order that they must run."""
    every = " ".join(f"--policy {policy['name']}" for policy in policies)
    face_down = " ".join(f"--policy {policy['name']}" for policy in policies if policy["face_down"])
    strategies = "--reshuffle-strategy score-gain --reshuffle-strategy last_resort.py:LastResort"
    simulate = "simulate --workers 2 --deals"
    few = deals // 10
    return {
        "Every policy": f"{simulate} {deals // 3} {every} --out all",
        "Resumed": f"{simulate} {deals} {every} --out all",
        "Face down": f"{simulate} {deals} {face_down} --face-down --out face-down",
        "Strategies": f"{simulate} {few} {strategies} --out strategies",
        "Plug-in policy": f"{simulate} {few} --policy two_steps.py:TwoSteps --out plug-in",
        "Solve a win": "solve 17",
        "Solve a loss": "solve 26843",  # only the exact search proves it
        "Report": "report all",
        "HTML report": "report all --format html --out report.html",
        "Diagnose": "diagnose all --group tips --group expert --games 4 --workers 2",
    }


def outcome(platform: Platform, command: str) -> dict[str, Any]:
    words = command.split()
    if "html" in words:  # charts may be drawn a little differently, so the page need only be whole
        platform.crescent(*words)
        page = Path(words[-1]).read_text(encoding="utf-8")
        expect("<svg" in page and page.rstrip().endswith("</html>"), "the page is not whole")
        return {}
    answer = json.loads(platform.crescent(*words, "--format", "json"))
    return {"answer": answer} | (stored(Path(words[-1])) if words[0] == "simulate" else {})


def stored(folder: Path) -> dict[str, Any]:
    """A run as any Parquet reader sees it. Each key has a list of rows, so that a repeated one shows."""
    table = pq.read_table(folder)
    rows = defaultdict(list)
    for row in table.to_pylist():
        rows[f"deal {row['deal']} of {row['policy']} / {row['reshuffle_strategy']}"].append(row)
    return {"types": {column.name: str(column.type) for column in table.schema}, "rows": dict(rows)}


def exercise(name: str, platform: Platform, work: Path, commands: dict[str, str]) -> Results:
    results = {}
    with chdir(work):
        for check, command in commands.items():
            began = time.monotonic()
            try:
                results[check] = outcome(platform, command)
            except click.ClickException as error:  # the other checks are still worth their wait
                results[check] = {"error": error.message}
                click.echo(error.message, err=True)
            click.echo(f"{name}: {check}, {time.monotonic() - began:.0f} s", err=True)
    (work / "results.json").write_text(json.dumps(results, indent=1))
    return results


def check_reference(results: Results) -> None:
    """Agreeing with this machine means little unless the commands did what they are there for."""
    expect(not any("error" in result for result in results.values()), "a command failed on this machine")
    reused = results["Resumed"]["answer"]["reused"]
    expect(reused == len(results["Every policy"]["rows"]) > 0, "resuming did not reuse the stored rows")
    verdicts = [results[check]["answer"]["verdict"] for check in ("Solve a win", "Solve a loss")]
    expect(verdicts == ["winnable", "unwinnable"], f"solve gave {verdicts}")


def differences(here: Any, there: Any, place: str) -> Iterator[str]:
    if both(list, here, there):
        here, there = dict(enumerate(here)), dict(enumerate(there))
    if both(dict, here, there):
        for key in here | there:
            if key not in here or key not in there:
                yield f"{place} > {key}: {'missing' if key in here else 'extra'}"
            elif key not in TIMINGS:
                yield from differences(here[key], there[key], f"{place} > {key}")
    elif not (math.isclose(here, there, rel_tol=TOLERANCE) if both(float, here, there) else here == there):
        yield f"{place}: {there!r}, not {here!r}"


def both(kind: type, here: object, there: object) -> bool:
    return isinstance(here, kind) and isinstance(there, kind)


def compare(reference: Results, others: dict[str, Results]) -> None:
    """Prints the table, and fails unless every platform agrees with the reference."""
    table = []
    problems = []
    for check, expected in reference.items():
        row = [check, f"{len(expected['rows']):,}" if "rows" in expected else "-"]
        for name, results in others.items():
            place = f"{name} > {check}"
            error = results[check].get("error")
            found = [f"{place}: {error}"] if error else list(differences(expected, results[check], place))
            if error:
                row.append("failed")
            else:
                row.append(f"{len(found):,} different" if found else "ok")
            problems += found[:MOST_SHOWN]
        table.append(row)
    click.echo(markdown_table(["Check", "Rows", *others], table))
    expect(not problems, "\n".join(["the platforms do not agree", *problems]))


def expect(condition: bool, problem: str) -> None:
    if not condition:
        raise click.ClickException(problem)


@click.command(help=__doc__)
@click.option(
    "--folder",
    required=True,
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where the platforms are kept: about 5 GB.",
)
@click.option(
    "--platform",
    "names",
    multiple=True,
    default=list(EMULATED),
    type=click.Choice(list(EMULATED)),
    help="Only this one.",
)
@click.option("--deals", default=300, show_default=True, type=click.IntRange(10), help="Of each policy.")
def main(folder: Path, names: tuple[str, ...], deals: int) -> None:
    missing = [tool for tool in TOOLS if not shutil.which(tool)]
    expect(not missing, f"install {' and '.join(missing)}, or add to PATH, and run this again")
    mark = folder / ".check-platforms"  # parts of the folder get deleted, so it must be this script's own
    expect(mark.exists() or not any(folder.glob("*")), f"{folder} holds other files. Name a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()

    # Every platform gets its copy first, so that the checkout may be edited during the long wait.
    platforms = {"here": native(folder / "here")} | {name: EMULATED[name](folder / name) for name in names}
    with tempfile.TemporaryDirectory() as built:
        run("uv", "build", "--wheel", "--python", sys.executable, "--out-dir", built, ROOT)
        (wheel,) = Path(built).glob("*.whl")
        for name, platform in platforms.items():
            run("uv", "pip", "install", *platform.destination, "--reinstall-package", "crescent-cli", wheel)
            shutil.rmtree(folder / name / "work", ignore_errors=True)
            shutil.copytree(ROOT / "examples", folder / name / "work")

    with chdir(folder):  # in the checkout, `-m` would find the package that is not installed
        for name, platform in platforms.items():
            click.echo(f"{name}: {platform.python('-c', DESCRIBE).strip()}")
        policies = json.loads(platforms["here"].crescent("policies", "--format", "json"))["policies"]
    commands = checks(policies, deals)
    reference = exercise("here", platforms["here"], folder / "here/work", commands)
    check_reference(reference)
    compare(
        reference, {name: exercise(name, platforms[name], folder / name / "work", commands) for name in names}
    )


if __name__ == "__main__":
    main()
