"""The store and its reader, without processes."""

import json
import re
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars
import pytest
from hypothesis import given
from hypothesis import strategies as st
from run_kit import snapshot

from crescent_cli import CrescentError, InputError, Rules
from crescent_cli.game.outcomes import ENDS, NULL, OUTCOME
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage import journal, parts, store
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.reading import open_run, united

GROUP = Group(Rules(), "greedy", "when-stuck", "1", "1")
RUN = Path("run")

pytestmark = pytest.mark.usefixtures("cli")


def chunk(start, stop):
    """Made-up outcomes that differ from deal to deal."""
    deals = ranges.to_deals([range(start, stop)])
    outcomes = np.zeros(len(deals), OUTCOME)
    outcomes["end"], outcomes["moves"] = deals % len(ENDS), deals % 1000
    outcomes["cards_left"], outcomes["nodes"] = deals % 97 + NULL, np.where(deals % 3, deals, NULL)
    return Chunk(start, outcomes)


def opened(folder=RUN, said=None):
    return store.open_store(folder, 0, Rules(), (said if said is not None else []).append)


def fill(asked, *chunks, folder=RUN):
    with opened(folder) as writer:
        writer.recover()
        writer.ask([GROUP], [asked], "a command")
        for start, stop in chunks:
            writer.add(GROUP, chunk(start, stop))


def scanned():
    return [deal for piece in united([open_run(RUN)], GROUP) for deal in piece.deals]


some_ranges = st.lists(st.builds(range, st.integers(0, 40), st.integers(0, 40)), max_size=5)


@given(some_ranges, some_ranges)
def test_ranges_behave_as_sets(first, second):
    a, b = {deal for deals in first for deal in deals}, {deal for deals in second for deal in deals}

    def as_ranges(deals):
        return ranges.from_deals(np.array(sorted(deals), np.int64))

    assert ranges.merged(first) == as_ranges(a)
    assert ranges.without(as_ranges(a), as_ranges(b)) == as_ranges(a - b)
    assert ranges.within(as_ranges(a), range(10, 30)) == as_ranges(a & set(range(10, 30)))


def test_a_torn_or_corrupt_journal_keeps_its_whole_records():
    path = Path("journal", "group")
    journal.append(path, chunk(5, 7))
    first_length = path.stat().st_size
    journal.append(path, chunk(0, 3))
    data = path.read_bytes()
    assert [record.deals for record in journal.read(path)] == [range(3), range(5, 7)]
    for place in range(len(data)):
        flipped = data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
        for damaged in (data[:place], flipped):
            path.write_bytes(damaged)
            assert [record.deals for record in journal.read(path)] == [range(5, 7)] * (place >= first_length)


def test_reading_merges_interleaved_parts_and_journals(monkeypatch):
    monkeypatch.setattr(parts, "ROW_GROUP_ROWS", 7)
    fill(range(100), (60, 90), (0, 10), (20, 50))
    fill(range(100), (10, 15), (90, 100))
    with opened() as writer:
        writer.add(GROUP, chunk(50, 60))
        writer.add(GROUP, chunk(15, 20))
        run = open_run(RUN)
    outcomes = np.concatenate([piece.outcomes for piece in united([run], GROUP)])
    np.testing.assert_array_equal(outcomes, chunk(0, 100).outcomes)
    assert not run.warnings
    assert [run.row(GROUP, deal)["moves"] for deal in (0, 17, 89, 99)] == [0, 17, 89, 99]
    assert run.row(GROUP, 0)["cards_left"] is None
    assert run.row(GROUP, 100) is None


def test_only_each_ranges_gap_free_start_counts():
    fill(range(10), (0, 4), (6, 10))
    fill(range(10, 20), (10, 13), (15, 16))
    fill(range(30, 40), (31, 40))
    assert scanned() == [0, 1, 2, 3, 10, 11, 12]
    (warning,) = open_run(RUN).warnings
    assert "unfinished" in warning and "7 of 30 deals" in warning
    assert open_run(RUN).row(GROUP, 7)["deal"] == 7


def test_a_crash_between_a_part_and_deleting_its_journal_repeats_no_row():
    fill(range(10), (0, 6))
    for start, stop in [(0, 6), (6, 10)]:
        journal.append(journal.journal_path(RUN, GROUP), chunk(start, stop))
    (RUN / ".draft.tmp").write_bytes(b"PAR1 half a part")
    assert scanned() == list(range(10))
    assert list(pd.read_parquet(RUN)["deal"]) == list(range(6))
    fill(range(10))
    assert list(pd.read_parquet(RUN)["deal"]) == list(range(10))
    assert {path.name for path in RUN.iterdir() if path.suffix != ".parquet"} <= {"_lock", "_run.json"}


def test_pandas_duckdb_and_polars_read_the_same_plain_columns():
    fill(range(50), (0, 20))
    fill(range(50), (20, 50))
    expected = [open_run(RUN).row(GROUP, deal) for deal in range(50)]
    assert polars.read_parquet("run/*.parquet").sort("deal").to_dicts() == expected
    rows = duckdb.sql("select * from 'run/*.parquet' order by deal").fetchall()
    assert rows == [tuple(row.values()) for row in expected]
    assert duckdb.sql("select count(*) from 'run/*.parquet' where deal > 44 and won").fetchall() == [(1,)]
    assert list(pd.read_parquet(RUN)["end"]) == [row["end"] for row in expected]


def test_a_flipped_bit_anywhere_in_a_part_is_noticed():
    fill(range(10), (0, 10))
    (path,) = RUN.glob("*.parquet")
    data = path.read_bytes()
    for place in [*range(0, len(data), 7), len(data) - 1]:
        path.write_bytes(data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :])
        assert parts.read_part(path) is None
    with pytest.raises(CrescentError, match=path.name):
        open_run(RUN)


def test_a_part_from_elsewhere_is_never_counted_unasked():
    fill(range(10), (0, 10))
    fill(range(20, 30), (20, 30), folder=Path("beyond"))
    shutil.copy(*Path("beyond").glob("*.parquet"), RUN)
    shutil.copy(*Path("beyond").glob("*.parquet"), RUN / "copy.parquet")
    assert scanned() == list(range(10))
    unasked, stray = open_run(RUN).warnings
    assert "10 rows that it was never asked" in unasked and "copy.parquet" in stray


def copy_parts(shard):
    for path in Path(shard).glob("*.parquet"):
        shutil.copy(path, RUN)


@pytest.mark.parametrize("manifest_lost", [False, True])
@pytest.mark.parametrize(
    ("seed", "rules", "whose"), [(7, Rules(), "--seed 7, not --seed 0"), (0, Rules(1), "--reshuffles 1, not")]
)
def test_a_sound_part_of_another_run_is_named_as_that_and_kept_whole(seed, rules, whose, manifest_lost):
    fill(range(10), (0, 10))
    stranger = parts.write_part(
        RUN, seed, Group(rules, "greedy", "when-stuck", "1", "1"), [chunk(0, 5)], False
    ).path
    data, said = stranger.read_bytes(), []
    with pytest.raises(
        CrescentError, match=f"sound parts of another run: {stranger.name} has {whose}"
    ) as error:
        open_run(RUN)
    if manifest_lost:
        (RUN / "_run.json").unlink()
    with opened(said=said) as writer:
        writer.recover()
        writer.ask([GROUP], [range(10)], "a command")
    assert whose in said[-1] and not re.search("damaged|delete", f"{error.value} {said}")
    assert (RUN / "_other_runs" / stranger.name).read_bytes() == data
    assert scanned() == list(pd.read_parquet(RUN)["deal"]) == list(range(10))


def test_overlapping_shards_in_one_folder_lose_no_row():
    fill(range(5, 10), (5, 10))
    # The last is what tidying up would have left, had it crashed before deleting the first.
    for name, chunks in enumerate([[(5, 20)], [(7, 9), (18, 30)], [(0, 7)], [(10, 18)]]):
        fill(range(30), *chunks, folder=Path(str(name)))
        copy_parts(str(name))
    assert scanned() == list(range(30))
    (warning,) = open_run(RUN).warnings
    assert "shards" in warning and "19 rows" in warning and "damaged" not in warning
    said = []
    with opened(said=said) as writer:
        writer.recover()
    assert "one of each is kept" in said[0] and not open_run(RUN).warnings
    rows = pd.read_parquet(RUN).sort_values("deal")
    assert list(rows["deal"]) == list(rows["moves"]) == list(range(30))


def test_overlapping_shards_that_disagree_are_named_and_left_alone():
    fill(range(20), (0, 10))
    with opened(Path("other")) as writer:
        writer.add(GROUP, Chunk(8, chunk(100, 112).outcomes))
    copy_parts("other")
    before = snapshot(RUN)
    for attempt in (scanned, lambda: fill(range(20))):
        with pytest.raises(CrescentError, match=r"parquet and .*parquet disagree on deal 0:8"):
            attempt()
    assert snapshot(RUN) == before


def test_many_separate_ranges_take_linear_work(monkeypatch):
    fill(range(1), (0, 1))
    with opened() as writer:
        for first in range(10, 1000, 10):
            writer.manifest.groups[GROUP].ask(range(first, first + 1))
            writer.add(GROUP, chunk(first, first + 1))
            writer.publish()
        writer.manifest.write(RUN)
    handled, merged, within = [], ranges.merged, ranges.within
    monkeypatch.setattr(ranges, "merged", lambda many: merged(handled.append(one) or one for one in many))
    monkeypatch.setattr(ranges, "within", lambda many, one: handled.append(one) or within(many, one))
    assert scanned() == list(range(0, 1000, 10))
    assert len(handled) < 20 * 100


@pytest.mark.slow
@pytest.mark.parametrize("number", ["1e999", "NaN", "-1", "1.5", "9" * 30, str(2**63), '"7"'])
@pytest.mark.parametrize(
    "field", ['"seed": 0', '"start": 0', '"deals": 10', '"reshuffles": 3', '"skipped": []']
)
def test_an_absurd_number_makes_the_manifest_damaged(field, number):
    fill(range(10), (0, 10))
    absurd = field.split()[0] + (f"[{number}]" if "skipped" in field else number)
    (RUN / "_run.json").write_text((RUN / "_run.json").read_text().replace(field, absurd))
    with pytest.raises(CrescentError, match="damaged"):
        open_run(RUN)
    fill(range(10))
    assert scanned() == list(range(10))


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("{ torn")])
def test_a_lost_manifest_is_rebuilt_from_the_parts(harm):
    fill(range(10), (0, 10))
    harm(RUN / "_run.json")
    (part,) = RUN.glob("*.parquet")
    for name in ("Thumbs.db", "._x", f"._{part.name}", "notes.txt"):
        (RUN / name).write_text("not ours")
    with pytest.raises(CrescentError, match="rebuild"):
        open_run(RUN)
    with pytest.raises(InputError, match="--seed 0, not --seed 1"), store.open_store(RUN, 1, Rules(), print):
        pass
    fill(range(5))
    assert scanned() == list(range(10))


def test_a_folder_with_only_litter_counts_as_empty():
    RUN.mkdir()
    for name in ("Thumbs.db", "._x", "desktop.ini", ".DS_Store"):
        (RUN / name).touch()
    fill(range(5), (0, 5))
    assert scanned() == list(range(5))


def test_a_newer_format_is_refused_by_reader_and_writer():
    fill(range(10), (0, 10))
    (RUN / "_run.json").write_text(json.dumps({"format": 4, "anything": "else"}))
    for attempt in (lambda: open_run(RUN), lambda: fill(range(10))):
        with pytest.raises(InputError, match=r"format version 4.*Upgrade"):
            attempt()


def test_journals_become_parts_when_large_and_ever_more_rarely(monkeypatch):
    now = 1.0
    monkeypatch.setattr(store.time, "monotonic", lambda: now)
    monkeypatch.setattr(store, "PART_ROWS", 1000)
    with opened() as writer:
        writer.ask([GROUP], [range(5000)], "a command")
        for deal in range(600):  # a deal a minute, for ten hours
            writer.add(GROUP, chunk(deal, deal + 1))
            writer.publish_if_due()
            now += 60
        slow_parts = len(list(RUN.glob("*.parquet")))
        assert 5 <= slow_parts <= 10
        writer.add(GROUP, chunk(600, 1600))
        writer.publish_if_due()
        assert len(pd.read_parquet(RUN)) == 1600
