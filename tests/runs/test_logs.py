"""`--log-file`."""

import errno
import logging
import multiprocessing.queues
import multiprocessing.synchronize

import pytest

from crescent_cli.runs.logs import logging_to


@pytest.mark.slow
def test_no_line_is_lost_where_a_shared_queue_has_no_size(tmp_path, monkeypatch):
    def qsize(_):
        raise NotImplementedError  # as on macOS

    monkeypatch.setattr(multiprocessing.queues.Queue, "qsize", qsize)
    monkeypatch.setattr(multiprocessing.queues.Queue, "empty", lambda _: True)  # it misses buffered records
    with logging_to(0, tmp_path / "log"):
        for number in range(2000):
            logging.getLogger("plug-in").info("line %d", number)
    lines = (tmp_path / "log").read_text().splitlines()
    assert [int(line.split()[-1]) for line in lines] == list(range(2000))


def test_logging_needs_no_shared_memory(monkeypatch, capsys):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")  # as a semaphore does, with /dev/shm read-only

    monkeypatch.setattr(multiprocessing.synchronize.SemLock, "__init__", refuse)
    with logging_to(1, None):
        logging.getLogger("plug-in").info("a line")
    assert "a line" in capsys.readouterr().err
