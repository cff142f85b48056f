"""The run's lock on a file system without `flock`."""

import errno
import fcntl
import os
from pathlib import Path

import filelock
import pytest
from made_up import group, played

from crescent_cli import CrescentError, InputError, Rules
from crescent_cli.runs.storage import folder
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.store import open_store

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True, params=[errno.ENOSYS, errno.ENOLCK])
def no_flock(request, monkeypatch):
    def flock(*_):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(folder, "LEASE_SECONDS", 0.6)


def test_a_second_writer_is_refused_until_the_first_has_ended(tmp_path):
    with folder.locked(tmp_path, print) as check:
        with pytest.raises(InputError, match="another `crescent simulate`"), folder.locked(tmp_path, print):
            pass
        check()
    said = []
    with folder.locked(tmp_path, said.append):
        assert not said


def test_a_writer_that_died_on_another_host_blocks_only_briefly(tmp_path):
    marker, said = Path(tmp_path, "_lease"), []
    with folder.locked(tmp_path, print):
        claim = marker.read_text()
    assert os.uname().nodename in claim
    marker.write_text(claim.replace(os.uname().nodename, "another-host"))
    with folder.locked(tmp_path, said.append):
        assert "Waiting up to" in said[0]


@pytest.mark.parametrize("taker", [None, "another writer's claim"])
def test_a_writer_whose_lease_was_taken_stops_before_its_next_write(tmp_path, monkeypatch, taker):
    monkeypatch.setattr(folder, "LEASE_SECONDS", 600)  # so that no heartbeat notices
    with (
        pytest.raises(CrescentError, match="lost the lock"),
        open_store(tmp_path, 0, Rules(), print) as store,
    ):
        Path(tmp_path, "_lease").unlink()
        if taker:
            Path(tmp_path, "_lease").write_text(taker)
        store.add(group("a"), Chunk(0, played([0])))
    assert not Path(tmp_path, "_journal").exists()


def test_a_lock_file_that_may_not_be_opened_is_no_reason_to_use_a_lease(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    Path(tmp_path, "_lock").touch()
    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    with pytest.raises(InputError, match="Another user may be writing"), folder.locked(tmp_path, print):
        pass
    assert not Path(tmp_path, "_lease").exists()
