"""Who the server lets in, and what it keeps when it stops."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder
from positions import endgame
from support import ROOT

from crescent_cli import Board, Rules
from crescent_cli.cli.playing.browser.gate import MOST_BYTES
from crescent_cli.notation.boards import format_board

pytestmark = pytest.mark.slow

NOBODY = 65534
FACE_DOWN = Board.deal(17, rules=Rules(face_down=True))


def status(served, *request, **headers):
    response = served.request(*request, **headers)
    response.read()
    return response.status


def resumed(serve, printed):
    (command,) = (line for line in printed.splitlines() if line.startswith("crescent play "))
    return serve(*shlex.split(command)[2:])


def test_it_prints_its_address_first_opens_it_and_listens_only_there(serve, tmp_path):
    opener = tmp_path / "opener"
    opener.write_text('#!/bin/sh\necho "$1" > opening && mv opening opened\n')
    opener.chmod(0o755)
    served = serve(17, variables={"BROWSER": str(opener)})
    listening = [each for each in psutil.net_connections() if each.pid == served.process.pid]
    assert [each.laddr for each in listening] == [("127.0.0.1", served.url.port)]
    assert len(served.url.path) > 32 and served.url.path != serve(17).url.path
    deadline = time.monotonic() + 60
    while not Path("opened").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert Path("opened").read_text() == f"{served.address}\n"


def test_a_request_without_the_token_or_from_elsewhere_is_refused(serve):
    served = serve(17)
    token, port = served.url.path.strip("/"), served.url.port
    for path in (
        "/",
        "/table",
        "/reshuffle",
        f"/{token[:-1]}/",
        f"/{token}0/table",
        f"/x/{token}/",
        "/%C3%A9/",
    ):
        assert [status(served, method, path) for method in ("GET", "POST")] == [403, 403], path
    for headers in [
        *({"Host": host} for host in (f"example.test:{port}", f"localhost:{port}", "127.0.0.1", "")),
        *({"Origin": at} for at in ("http://example.test", "null", f"http://127.0.0.1:{port + 1}", "")),
    ]:
        for request in (("GET", ""), ("GET", "table"), ("POST", "reshuffle"), ("OPTIONS", "reshuffle")):
            assert status(served, *request, **headers) == 403, headers
    assert status(served, "GET", "reshuffle") == 405
    assert served.table()["reshuffles"] == 3
    assert status(served, "POST", "reshuffle", Origin=f"http://127.0.0.1:{port}") == 200
    policy = served.request("GET", "").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy


@pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="only root can act as another user")
@pytest.mark.parametrize("waits", [True, False])
def test_another_user_who_has_read_the_token_gets_nowhere(serve, waits):
    served = serve(17)
    request = f"POST {served.url.path}reshuffle HTTP/1.1\r\nHost: {served.url.netloc}\r\n\r\n"
    os.seteuid(NOBODY)
    try:
        theirs = socket.socket()
    finally:
        os.seteuid(0)
    served.process.send_signal(signal.SIGSTOP)  # so that one who does not wait has gone before it looks
    with theirs:
        theirs.connect(("127.0.0.1", served.url.port))
        theirs.sendall(request.encode())
        if not waits:
            theirs.close()
        served.process.send_signal(signal.SIGCONT)
        if waits:
            with suppress(ConnectionResetError):
                assert theirs.recv(1) == b""
    assert served.post("reshuffle")["reshuffles"] == 2 and served.table()["reshuffles"] == 2


def test_no_request_names_a_file_and_bodies_are_limited(serve):
    served = serve(17)
    Path("board.txt").write_text(str(Board.deal(1)))
    for name in ("board.txt", "missing.txt", "-", "board.txt,reshuffles=1", "1-9", "9" * 30):
        assert served.post("new", name)["problem"] and served.table()["title"] == "Game 17"
    assert not served.post("board/play", "board.txt")["board"]["isWhole"]
    for path in ("board.txt", "../board.txt", "static/page.js", "guide/../../board.txt", "page/page.js"):
        assert status(served, "GET", path) == 404
    for action, body, refused in [("tap/17", "", 404), ("play", "", 400), ("play", "1-2 " * 501, 413)]:
        assert status(served, "POST", action, body) == refused
    assert status(served, "POST", "board/check", "x" * (MOST_BYTES - 1)) == 200
    assert status(served, "POST", "board/check", **{"Content-Length": str(MOST_BYTES + 1)}) == 413


def test_a_port_that_is_taken_or_given_alone_is_a_clear_error(cli, serve):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        code, out, err = cli("play", 17, "--browser", "--port", port)
    assert (code, out) == (2, "") and f"cannot serve on port {port}: " in err
    assert serve(17, "--port", port).url.port == port
    assert cli("play", 17, "--port", port) == (2, "", "Error: --port is for the web page: add --browser\n")


@pytest.mark.parametrize(
    ("game", "blow"),
    [
        (["0:17,takeback=no", "--reshuffles", 2], signal.SIGINT),
        ([FACE_DOWN], signal.SIGTERM),
        ([FACE_DOWN.view()], signal.SIGHUP),
    ],
    ids=["a deal", "sealed", "a companion"],
)
def test_stopping_writes_the_game_and_prints_the_command_that_resumes_it(serve, game, blow):
    served = serve(*game)
    served.post("tap/3")
    before = served.post("name", "KS")
    printed, _ = served.stop(blow)
    Path("start.txt").unlink(missing_ok=True)
    assert served.process.returncode == 0 and not list(Path().glob(".*"))
    again = resumed(serve, printed)
    assert [again.table()[part] for part in ("places", "status", "reshuffles", "can")] == [
        before[part] for part in ("places", "status", "reshuffles", "can")
    ]
    assert before["can"]["undo"] and again.stop()[0] == ""


def test_under_nohup_it_outlives_a_hang_up(serve):
    served = serve(17, on_hang_up=signal.SIG_IGN)
    served.process.send_signal(signal.SIGHUP)
    assert served.table()["places"] and served.process.poll() is None


def test_a_board_from_a_pipe_and_one_that_is_half_typed_are_kept_too(serve, tmp_path):
    (tmp_path / "piped.txt").write_text(str(Board.deal(5)))
    with open("piped.txt") as piped:
        served = serve("-", stdin=piped)
    before = served.post("board/check", "1: 7H 8H")
    printed, _ = served.stop()
    assert resumed(serve, printed).table()["places"] == before["places"]
    (typed,) = Path().glob("crescent-typed-*")
    assert typed.read_text() == "1: 7H 8H\n" and typed.name in printed


def test_for_a_board_that_is_to_be_typed_the_page_opens_there(terminal):
    served = terminal("-", "--browser", prompt="/#board\r\n", BROWSER="true")
    assert served.before.startswith("http://127.0.0.1:")
    served.sendintr()
    assert served.wait() == 0


def test_nothing_is_written_for_a_game_that_is_won_or_saved(serve):
    won, saved = serve(endgame("KH", up="QH")), serve(17)
    assert "You won" in won.post("tap/1")["cue"]["paragraphs"][0]
    saved.post("reshuffle")
    saved.post("save")
    saved.post("board/copy")
    assert [won.stop()[0], saved.stop()[0], os.listdir()] == ["", "", ["start.txt"]]


def test_after_a_kill_the_same_command_goes_on_but_not_while_the_first_lives(serve):
    first = serve(17)
    first.post("board/play", str(Board.deal(5)))
    first.post("board/check", "1: 7H")
    before = first.post("reshuffle")
    assert serve(17).table()["reshuffles"] == 3
    first.stop(signal.SIGKILL)
    assert serve(18).table()["reshuffles"] == 3
    second = serve(17)
    assert second.table()["places"] == before["places"] and second.post("board")["board"]["text"] == "1: 7H"
    assert resumed(serve, second.stop()[0]).table()["places"] == before["places"]
    assert not list(Path().glob(".*"))


def test_a_journal_that_release_1_3_wrote_resumes(serve, tmp_path):
    shutil.copytree(ROOT / "tests/data/browser_journal", tmp_path, dirs_exist_ok=True)
    served = serve(17)
    assert served.post("board")["board"]["text"] == "1: 7H"
    out, _ = served.stop()
    assert "crescent play 17 --moves" in out
    assert next(tmp_path.glob("*-moves-*.txt")).read_text().split() == ["3-8", "reshuffle"]


def test_a_damaged_journal_is_told_of_and_left(serve):
    served = serve(17)
    served.post("reshuffle")
    served.stop(signal.SIGKILL)
    (journal,) = Path().glob(".*.json")
    journal.write_text("[")
    again = serve(17)
    assert again.table()["reshuffles"] == 3 and "is damaged" in again.stop()[1] and journal.exists()


def test_where_nothing_can_be_written_the_page_warns_and_the_terminal_gets_the_game(serve):
    os.mkdir("gone")
    served = serve(17, cwd="gone")
    os.rmdir("gone")
    assert "Cannot keep the game in this folder" in served.post("reshuffle")["warning"]
    out, err = served.stop()
    assert str(Board.deal(17)) in out and out.endswith("reshuffle\n") and "Error: cannot keep" in err


def test_save_face_down_sends_no_sealed_card_and_keeps_the_whole_game_on_disk(serve):
    served = serve(FACE_DOWN)
    served.post("reshuffle")
    reply = served.post("save")
    board = FACE_DOWN.copy()
    board.play("reshuffle")
    assert reply["download"]["text"] == f"{board.view()}\n" and "sealed" not in json.dumps(reply)
    again = resumed(serve, reply["cue"]["paragraphs"][-1].partition(": ")[2])
    assert not again.table()["isCompanion"] and again.table()["places"] == reply["places"]
    assert next(Path().glob("crescent-start-*")).read_text() == f"{format_board(FACE_DOWN)}\n"


def test_a_wheel_serves_the_page_and_the_guide_away_from_the_checkout(serve, tmp_path):
    (built,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(built) as wheel:
        wheel.extractall("site")
    assert (tmp_path / "site/crescent_cli_guide/pictures/dig.png").exists()
    words = tmp_path / "site/crescent_cli/cli/playing/browser/page/page.html"
    words.write_text(words.read_text().replace("<main>", "<main>From the wheel"))
    served = serve(17, variables={"PYTHONPATH": str(tmp_path / "site")}, stdin=subprocess.DEVNULL)
    page, guide = (served.request("GET", path).read().decode() for path in ("", "guide"))
    assert "From the wheel" in page and "function drawBoard" in page
    assert guide.count('<img src="data:image/png') == 9 and "href" not in guide
