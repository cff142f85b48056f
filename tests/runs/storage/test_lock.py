"""The run's lock on a file system without `flock`."""

import errno
import fcntl
import os
from pathlib import Path

import pytest
from run_kit import wait_until

from crescent_cli import CrescentError, InputError
from crescent_cli.runs.storage import folder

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


def test_a_writer_whose_lease_was_taken_stops_writing(tmp_path):
    with pytest.raises(CrescentError, match="lost the lock"), folder.locked(tmp_path, print) as check:
        Path(tmp_path, "_lease").unlink()
        wait_until(check)
