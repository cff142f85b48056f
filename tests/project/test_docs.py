"""The manual's examples run, at small sizes, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("results/*.md"))]
INSTALL = re.compile(r"^python3 -m venv .*? pip install [^&]*&& ", re.MULTILINE)
SMALL = 30


def blocks(page):
    """Each fenced example's language and text."""
    return re.findall(
        r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readmes_examples_run(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PATH": path}
    examples = [(language, text) for language, text in blocks(README) if "pytest" not in text]
    assert len(examples) >= 3
    for language, text in examples:
        text = re.sub(r"(--deals |simulate\()[\d_]+", rf"\g<1>{SMALL}", INSTALL.sub("", text))
        if named := re.match(r"# (\S+\.py)\n", text):
            (tmp_path / named[1]).write_text(text)
        shell = ["bash", "-eo", "pipefail", "-c", f'crescent() {{ python -m crescent_cli "$@"; }}\n{text}']
        command = shell if language == "sh" else [sys.executable, "-c", text]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, input="", capture_output=True, text=True
        )
        assert done.returncode == 0, f"{text}\n{done.stderr}"


def test_ci_calls_the_readmes_test_command():
    (command,) = (text for _, text in blocks(README) if "pytest" in text)
    assert command in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
