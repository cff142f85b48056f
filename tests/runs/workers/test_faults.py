"""Faults in real processes. After each, the same command gives the rows of an unbroken run."""

import json
import os
import re
import resource
import signal
from pathlib import Path

import duckdb
import pytest
from run_kit import (
    ENVIRONMENT,
    FRAGILE,
    PATIENCE,
    PLUGINS,
    STUCK,
    TROUBLE_DEAL,
    all_gone,
    assert_unbroken,
    finish,
    interrupt_when_warned,
    options,
    running,
    snapshot,
    stored,
    wait_for_rows,
    wait_until,
    workers_of,
)

from crescent_cli.runs.storage.reading import open_run

pytestmark = pytest.mark.slow

DEALS = 600_000
LONG = options(DEALS, "greedy", "--workers", 2)
FRAGILE_RUN = options(80, FRAGILE, "--workers", 2)


def resume(cli, arguments=LONG):
    result = cli(*arguments, "--workers", 1, "--format", "json")
    assert result.status == 0, result.err
    assert_unbroken(stored(), arguments[2], arguments[6])
    assert not open_run("run").warnings
    return json.loads(result.out)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_finished_work_and_says_how_to_go_on(cli, number):
    with running(*LONG) as process:
        wait_for_rows()
        workers = workers_of(process)
        os.killpg(process.pid, number)
        _, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 130 and all_gone(workers)
    assert "Run the same command again" in err and "Traceback" not in err
    kept = len(stored())
    assert 0 < kept < DEALS
    report = cli("report", "run")
    assert report.status == 0 and "unfinished" in report.out + report.err
    assert resume(cli)["reused"] == kept


@pytest.mark.usefixtures("cli")
def test_ctrl_c_while_compiling_stops_cleanly(tmp_path):
    environment = {**ENVIRONMENT, "CRESCENT_CACHE_DIR": str(tmp_path / "cache")}
    with running(*options(5, "expert"), env=environment) as process:
        assert "Compiling" in process.stderr.readline()
        workers = workers_of(process)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().startswith("Interrupted.")
        assert process.wait(PATIENCE) == 130 and all_gone(workers)


def test_killing_the_parent_leaves_a_readable_run_and_no_worker(cli):
    with running(*LONG) as process:
        wait_for_rows()
        workers = workers_of(process)
        process.kill()
    assert len(workers) == 2
    wait_until(lambda: all_gone(workers))
    run = open_run("run")
    counted = sum(map(len, run.counted(run.groups[0])))
    assert resume(cli)["reused"] >= max(counted, 30_000)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_deal_that_never_ends_holds_up_neither_signal(cli, number):
    Path("trouble").write_text("hang")
    with running(*FRAGILE_RUN) as process:
        wait_until(Path("hanging").exists)
        workers = workers_of(process)
        second = cli(*FRAGILE_RUN)
        assert second.status == 2 and "another `crescent simulate` is writing to run" in second.err
        process.send_signal(number)
        process.wait(PATIENCE)
        assert number == signal.SIGKILL or "In hand: deal" in process.stderr.read()
    wait_until(lambda: all_gone(workers))
    Path("trouble").unlink()
    assert resume(cli, FRAGILE_RUN)["reused"] > 0


@pytest.mark.usefixtures("cli")
def test_a_killed_workers_batch_is_retried_while_readers_see_whole_rows():
    with running(*options(2 * DEALS, "greedy", "--workers", 2)) as process:
        wait_for_rows()
        workers_of(process)[0].kill()

        def ended_and_never_repeated():
            ended = process.poll() is not None
            if list(Path("run").glob("*.parquet")):
                query = "select count(*) = count(distinct deal) from 'run/*.parquet'"
                assert duckdb.connect(config={"threads": 1}).sql(query).fetchall() == [(True,)]
            return ended

        wait_until(ended_and_never_repeated)
        _, err = process.communicate()
    assert process.returncode == 0 and "A worker died (killed by SIGKILL)" in err
    assert_unbroken(stored(), 2 * DEALS)


def test_an_endless_loop_is_named_while_it_runs_and_on_ctrl_c(cli, monkeypatch):
    Path("trouble").write_text("loop")
    warnings = interrupt_when_warned(monkeypatch)
    result = cli(*options(80, FRAGILE))
    assert re.search(f"far longer than usual.*{STUCK}", warnings[0])
    assert result.status == 130 and re.search(f"In hand: {STUCK}", result.err)


def test_a_plugin_that_raises_keyboard_interrupt_has_failed_like_any_other(cli):
    Path("trouble").write_text("interrupt")
    result = cli(*options(80, FRAGILE))
    assert result.status == 1 and f"1000:{TROUBLE_DEAL}" in result.err and "KeyboardInterrupt" in result.err
    assert "SIGKILL" not in result.err and set(range(TROUBLE_DEAL)) <= set(stored()["deal"])


def test_a_deal_that_kills_a_worker_once_is_not_skipped(cli):
    Path("trouble").write_text("die once")
    assert resume(cli, FRAGILE_RUN)["played"] == 80
    assert not Path("trouble").exists()


def test_a_deal_that_keeps_killing_workers_is_named_and_skipped(cli):
    Path("trouble").write_text("die")
    result = cli(*FRAGILE_RUN)
    assert result.status == 1 and f"deal {TROUBLE_DEAL} (killed by SIGKILL)" in result.err.splitlines()[-1]
    assert list(stored()["deal"]) == [deal for deal in range(80) if deal != TROUBLE_DEAL]
    report = cli("report", "run", "--format", "json")
    assert json.loads(report.out)["groups"][0]["deals"] == 79
    assert "kept killing workers" in report.out + report.err
    Path("trouble").unlink()
    assert resume(cli, FRAGILE_RUN)["played"] == 1


def test_a_policy_that_kills_on_every_deal_ends_the_run(cli, monkeypatch):
    monkeypatch.setattr("crescent_cli.runs.workers.batches.MAX_SKIPPED_WITHOUT_SUCCESS", 2)
    result = cli(*options(10**6, f"{PLUGINS}:Doomed"))
    assert result.status == 1 and "workers keep dying" in result.err and "exit status 3" in result.err


def test_a_failing_plugin_stops_the_run_with_finished_deals_stored(cli):
    Path("trouble").write_text("raise")
    result = cli(*options(10**6, FRAGILE, "--workers", 2))
    assert result.status == 1 and "Traceback" not in result.err
    assert all(text in result.err for text in ("Fragile", "1000:37", "this deal is cursed", "--start 37"))
    deals = set(stored()["deal"])
    assert set(range(TROUBLE_DEAL)) <= deals and TROUBLE_DEAL not in deals
    assert "Traceback" in cli(*options(1, FRAGILE, "--start", TROUBLE_DEAL, "-v", out="again")).err
    assert not open_run("again").groups and not open_run("again").commands


@pytest.mark.usefixtures("workers_here")
def test_a_command_that_fails_and_stores_nothing_leaves_the_run_as_it_was(cli):
    cli(*options(TROUBLE_DEAL, FRAGILE))
    before = snapshot("run")
    Path("trouble").write_text("raise")
    assert cli(*options(TROUBLE_DEAL + 1, FRAGILE)).status == 1
    assert snapshot("run") == before


@pytest.mark.parametrize("room", [100, 300_000])
def test_a_full_disk_harms_nothing(cli, room):
    """A limit on the size of files fails writes part-way, as a full disk does."""
    cli(*options(1000))
    before = {path: data for path, data in snapshot("run").items() if path.suffix == ".parquet"}
    result = finish(
        *options(200_000), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert (
        result.returncode == 1
        and "Free some disk space" in result.stderr
        and "Traceback" not in result.stderr
    )
    assert before.items() <= snapshot("run").items()
    assert open_run("run").groups and stored()["deal"].is_unique
    resume(cli, options(200_000))


@pytest.mark.parametrize(
    "harm", [lambda data: data[:-100], lambda data: data[:500] + b"\xff\xfe" + data[502:]]
)
@pytest.mark.usefixtures("workers_here")
def test_a_damaged_part_is_named_set_aside_and_replayed(cli, harm):
    cli(*options(1000))
    (part,) = Path("run").glob("*.parquet")
    cli(*options(1500))
    damaged = harm(part.read_bytes())
    part.write_bytes(damaged)
    report = cli("report", "run")
    assert report.status == 1 and part.name in report.err and not report.out
    assert resume(cli, options(1500))["played"] == 1000
    assert [path.read_bytes() for path in Path("run/_damaged").iterdir()] == [damaged]


@pytest.mark.usefixtures("workers_here")
def test_shards_report_as_one_run(cli):
    cli(*options(3000, out="whole"))
    cli(*options(2000, out="first"))
    cli(*options(2000, "greedy", "--start", 1000, out="second"))
    whole, shards = (cli("report", *runs, "--format", "json") for runs in (["whole"], ["first", "second"]))
    assert json.loads(shards.out)["groups"] == json.loads(whole.out)["groups"]
