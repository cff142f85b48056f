"""The comparison in `scripts/checks/platforms.py`, which must be able to fail. No emulator is run."""

import click
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from scripts.checks import platforms as script

ROWS = [{"deal": deal, "policy": "tips", "reshuffle_strategy": "never", "moves": 9} for deal in range(3)]
ANSWER = {"seconds": 1.5, "groups": [{"wins": 2, "ci_low": 0.25, "seconds_per_deal": 0.5}]}


@pytest.fixture
def compare(tmp_path):
    """Compares a platform that gave these rows and this answer with one that gave `ROWS` and `ANSWER`."""

    def results(rows, answer):
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / "part.parquet")
        return {"Play": {"answer": answer} | script.stored(tmp_path)}

    return lambda rows=ROWS, answer=ANSWER: script.compare(
        results(ROWS, ANSWER), {"arm64": results(rows, answer)}
    )


def with_group(**changes):
    return ANSWER | {"groups": [ANSWER["groups"][0] | changes]}


def test_the_order_of_rows_the_timings_and_the_last_digits_may_differ(compare, capsys):
    compare(ROWS[::-1], with_group(seconds_per_deal=7, ci_low=0.25 + 1e-14) | {"seconds": 20})
    assert "| Play | 3 | ok |" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ([*ROWS[:2], ROWS[2] | {"moves": 8}], "deal 2 of tips / never > 0 > moves: 8, not 9"),
        ([*ROWS[:2], ROWS[2] | {"moves": None}], "moves: None, not 9"),
        (ROWS[:2], "deal 2 of tips / never: missing"),
        ([*ROWS, ROWS[0] | {"deal": 3}], "deal 3 of tips / never: extra"),
        ([*ROWS, ROWS[0]], "deal 0 of tips / never > 1: extra"),
        ([row | {"moves": 9.0} for row in ROWS], "types > moves: 'double', not 'int64'"),
    ],
)
def test_a_changed_missing_or_extra_row_is_caught(compare, capsys, rows, problem):
    with pytest.raises(click.ClickException, match=problem):
        compare(rows)
    assert "| Play | 3 | 1 different |" in capsys.readouterr().out


@pytest.mark.parametrize("change", [{"wins": 1}, {"ci_low": 0.250001}, {"unknown": 0}])
def test_a_changed_answer_is_caught(compare, change):
    with pytest.raises(click.ClickException, match=f"arm64 > Play > answer > groups > 0 > {min(change)}"):
        compare(answer=with_group(**change))


def test_a_command_that_fails_is_caught(tmp_path, capsys):
    broken = script.Platform(["false"], {}, [])
    results = script.exercise("windows", broken, tmp_path, {"Page": "report --format html --out page.html"})
    with pytest.raises(click.ClickException, match=r"windows > Page: false .* failed"):
        script.compare({"Page": {}}, {"windows": results})
    assert "| Page | - | failed |" in capsys.readouterr().out
    with pytest.raises(click.ClickException, match="failed on this machine"):
        script.check_reference(results)


def test_it_names_a_missing_tool_and_refuses_a_folder_with_other_files(tmp_path, monkeypatch):
    (tmp_path / "mine.txt").touch()
    for absent, message in (("uv", "install uv,"), (None, "holds other files")):
        monkeypatch.setattr("shutil.which", lambda tool, absent=absent: tool != absent)
        result = CliRunner().invoke(script.main, ["--folder", str(tmp_path)])
        assert result.exit_code == 1 and message in result.output
