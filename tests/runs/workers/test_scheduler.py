"""The scheduler, against imaginary workers and an imaginary clock."""

import heapq
import itertools

import pytest

from crescent_cli import CrescentError
from crescent_cli.runs import ranges
from crescent_cli.runs.workers.batches import BATCH_SECONDS, MAX_BATCH, Scheduler

OVERHEAD = 0.0005


def drive(missing, seconds_per_deal, slots):
    """Returns every batch with its group, and when the last ended."""
    scheduler, now, out, batches, order = Scheduler(), 0.0, [], [], itertools.count()
    scheduler.add(missing)
    while out or scheduler.waiting:
        while scheduler.waiting and len(out) < slots:
            group, deals = scheduler.take(slots)
            seconds = len(deals) * seconds_per_deal[group]
            heapq.heappush(out, (now + OVERHEAD + seconds, next(order), group, deals, seconds))
            batches.append((group, deals))
        now, _, group, deals, seconds = heapq.heappop(out)
        scheduler.finished(group, deals, len(deals), seconds)
    return batches, now


@pytest.mark.parametrize(("deals", "seconds"), [(10**8, 3e-6), (10**5, 1e-3), (400, 2.0)])
def test_batches_fit_the_pace_and_keep_every_worker_busy(deals, seconds):
    batches, end = drive({"group": [range(deals)]}, {"group": seconds}, slots=8)
    assert [batch for _, batch in batches][-1].stop == ranges.size(batch for _, batch in batches) == deals
    assert max(len(batch) for _, batch in batches) <= min(MAX_BATCH, max(1, BATCH_SECONDS / seconds))
    assert end < 1.02 * deals * seconds / 8
    assert len(batches) < 2 * deals * seconds / BATCH_SECONDS


def test_groups_advance_together_and_only_missing_deals_are_played():
    missing = {"a": [range(10), range(500, 50_000)], "b": [range(50_000)]}
    batches, _ = drive(missing, {"a": 0.001, "b": 0.004}, slots=2)
    for group, deals in missing.items():
        played = [batch for owner, batch in batches if owner == group]
        assert ranges.merged(played) == deals and ranges.size(played) == ranges.size(deals)
    halfway = {group: deals.stop for group, deals in batches[: len(batches) // 2]}
    assert abs(halfway["a"] - halfway["b"]) < 10_000


def play_with_killers(deals, killers):
    scheduler, played, skipped, deaths = Scheduler(), [], [], 0
    scheduler.add({"group": [deals]})
    while scheduler.waiting:
        group, batch = scheduler.take(2)
        if any(killer in batch for killer in killers):
            deaths += 1
            skipped += [deal for deal in [scheduler.lost(group, batch, "killed")] if deal is not None]
        else:
            done = batch[: len(batch) // 2 + 1]  # a worker may hand back the rest
            played.append(done)
            scheduler.finished(group, batch, len(done), len(done) * 3e-6)
    return played, skipped, deaths


def test_a_killer_deal_is_found_in_a_few_deaths():
    played, skipped, deaths = play_with_killers(range(10**6), [0, 765_432])
    assert skipped == [0, 765_432]
    assert ranges.merged(played) == [range(1, 765_432), range(765_433, 10**6)]
    assert ranges.size(played) == 10**6 - 2
    assert deaths <= 11


def test_a_group_that_kills_on_every_deal_is_given_up():
    with pytest.raises(CrescentError, match="workers keep dying"):
        play_with_killers(range(10**6), range(10**6))
