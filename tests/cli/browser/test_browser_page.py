"""The browser game, in a real browser."""

import json
import re
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect
from plugin_kit import SEED
from positions import endgame, layout
from support import SHOWN_CARDS, cards_of

import crescent_cli
from crescent_cli import RESHUFFLE, Board, Move, Rules
from crescent_cli.game.anchors import anchors_of
from crescent_cli.game.playback import after, before_each

pytestmark = pytest.mark.slow

PHONES = [(375, 553), (844, 340)]
BURIED = layout("2C 9H 8H", "7H", "TH", "TH", "5D 4S", "7H")
LOSABLE = endgame("KH", "QH", "KC QC", up="JH JC", reshuffles=0)
UNDECIDED = 832279  # the solver has searched it for five minutes
MARKUP = '<img src=x onerror="alert(1)"> & {{ 1 }}'
COMPILING_MS = 300_000
# What is too small to read or to press, is cut off or covered, or lies outside the window.
UNREADABLE = """() => [...document.querySelectorAll(".card, :is(#controls, #cue) button")].filter((node) => {
    const range = document.createRange();
    range.selectNodeContents(node);
    const [box, text] = [node, range].map((each) => each.getBoundingClientRect());
    const size = parseFloat(getComputedStyle(node).fontSize);
    const isCard = node.matches(".card");
    return size < (isCard ? 13 : 12) || box.height < (isCard ? size : 44) || box.bottom > innerHeight
        || text.left < box.left - 1 || text.right > box.right + 1
        || document.elementFromPoint(box.x + box.width / 2, box.y + size - 1) !== node;
}).map((node) => node.outerHTML)"""


class Player:
    """One tab. It taps, and waits for the answer."""

    def __init__(self, page, served):
        self.page, self.served = page, served
        page.goto(served.address)
        page.wait_for_selector("#place-1")

    def wait(self):
        self.page.wait_for_selector("#board:not([aria-busy=true])")
        self.page.wait_for_selector("#cue .waiting", state="detached", timeout=COMPILING_MS)

    def middle(self, place):
        box = self.page.locator(f"#place-{place} > :last-child").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def touch(self, thing, **options):
        """The click that a touch makes comes a little after it."""
        self.page.evaluate("void (clicked = new Promise((done) => addEventListener('click', done, true)))")
        thing.tap(**options)
        if self.page.evaluate("clicked.then(() => lastRequest).then(() => table.cue.tone)") == "waiting":
            self.wait()

    def tap(self, place, part=":last-child"):
        self.touch(self.page.locator(f"#place-{place} > {part}"), force=True)  # a card is never in motion

    def press(self, name):
        self.touch(self.page.get_by_role("button", name=re.compile(f"^{re.escape(name)}")).first)

    def make(self, board, move):
        if move == RESHUFFLE:
            return self.press("Reshuffle")
        self.tap(move.source)
        if sum(each.source == move.source for each in board.legal_moves) > 1:
            self.tap(move.target)

    def shows(self, board):
        return self.page.evaluate(SHOWN_CARDS) == cards_of(board)

    def marked(self, mark):
        found = "(cards) => cards.map((card) => `${card.dataset.card}@${card.parentNode.dataset.place}`)"
        return self.page.eval_on_selector_all(f".card.{mark}", found)

    @property
    def cue(self):
        return self.page.inner_text("#cue").replace("\ufe0e", "")


@pytest.fixture
def visit(window):
    """Opens a server's page. Afterwards, checks that it asked no other server, and raised no error."""
    players, requests, errors = [], [], []

    def open_page(served, size=(1280, 800)):
        page = window.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.set_viewport_size({"width": size[0], "height": size[1]})
        players.append(Player(page, served))
        return players[-1]

    yield open_page
    for player in players:
        player.page.close()
    own = (*(player.served.address for player in players), "blob:", "data:")
    assert [url for url in requests if not url.startswith(own)] == errors == []


def test_a_whole_deal_is_won_by_taps_alone_and_every_card_stays_readable_on_a_phone(serve, visit):
    start = Board.deal(0, seed=SEED)
    win = [Move.parse(move) for move in crescent_cli.solve(start, short=True)["moves"]]
    served = serve(f"{SEED}:0")
    player = visit(served, PHONES[0])
    assert player.shows(start) and len(player.marked("anchor")) == len(anchors_of(start)) > 0
    for number, (move, board) in enumerate(before_each(start, win)):
        if number % 10 == 0:
            width, height = PHONES[number // 10 % 2]
            player.page.set_viewport_size({"width": width, "height": height})
            assert player.shows(board) and player.page.evaluate(UNREADABLE) == []
            assert player.page.evaluate("document.documentElement.scrollWidth") == width
        player.make(board, move)
    assert player.cue.startswith(f"You won, in {len(win)} moves!")


@pytest.mark.parametrize("size", PHONES, ids=str)
def test_the_piles_are_two_rows_of_eight_and_a_very_tall_one_scrolls_to_its_top_card(serve, visit, size):
    player = visit(serve(layout("6S", "8S")), size)
    rows = player.page.eval_on_selector_all("#piles .place", "(piles) => piles.map((pile) => pile.offsetTop)")
    assert rows == [rows[0]] * 8 + [rows[8]] * 8 and rows[8] > rows[0]
    assert player.page.locator("#piles.more").count() == 1
    player.served.post("lift/1")
    expect(player.page.locator("#place-16 .lit")).to_be_in_viewport(ratio=0.9)


def test_a_lost_game_is_recovered_through_why(serve, visit):
    start = Board.deal(2, seed=1003)
    lost = crescent_cli.play(start, "tips").history
    Path("lost.txt").write_text(" ".join(map(str, lost[:-1])))
    player = visit(serve("1003:2", "--moves", "lost.txt"), PHONES[0])
    player.make(after(start, lost[:-1]), lost[-1])
    assert "The game is over" in player.cue
    player.press("Why did I lose?")
    losing = crescent_cli.review(start, lost)["first_lost"]
    before = after(start, lost[: losing - 1])
    assert player.cue.startswith(f"Move {losing} of {len(lost)}") and player.shows(before)
    source = lost[losing - 1].source
    assert player.marked("losing") == [f"{before.top(source)}@{source}"] and player.marked("named")
    player.press("Play on from here")
    player.press("Can I still win?")
    assert player.cue.startswith("Winnable") and player.shows(before)
    player.press("Hint")
    assert "This line wins" in player.cue and player.marked("next")
    player.press("Play it")
    while player.served.table()["cue"]["tone"] != "ended":  # the same two buttons, without the wait for a tap
        player.served.post("hint")
        (offer,) = player.served.table()["cue"]["offers"]
        player.served.post(offer["action"], offer["text"])
    expect(player.page.locator("#cue")).to_contain_text("You won")


def test_a_card_is_dragged_by_mouse_or_thumb_and_an_illegal_drop_names_its_rule(serve, visit):
    player = visit(serve(BURIED))
    mouse = player.page.mouse
    for target, end in ((5, BURIED), (6, after(BURIED, [Move(1, 6)]))):
        mouse.move(*player.middle(1))
        mouse.down()
        mouse.move(*player.middle(target), steps=4)
        player.wait()
        assert player.marked("lit") == ["7H@2", "7H@6"] and player.page.locator(".ghost .card").count() == 1
        mouse.up()
        player.wait()
        assert player.shows(end) and ("a pile takes the same suit" in player.cue) == (target == 5)
    touch = player.page.context.new_cdp_session(player.page)
    (x, y), (end_x, end_y) = player.middle(1), player.middle(4)
    for kind, points in (
        ("Start", [(x, y)]),
        ("Move", [(x + 40, y)]),
        ("Move", [(end_x, end_y)]),
        ("End", []),
    ):
        points = [{"x": x, "y": y} for x, y in points]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        player.wait()
    expect(player.page.locator("#place-4 > :last-child")).to_have_attribute("data-card", "9H")


def test_a_double_click_moves_one_card(serve, visit):
    board = endgame("KH QH JH", up="TH", takeback=False)
    player = visit(serve(board))
    x, y = player.middle(1)
    player.page.mouse.dblclick(x, y, delay=30)
    player.wait()
    assert player.shows(after(board, [Move(1, "upH")]))


def test_a_buried_base_offers_its_step_with_numbered_cards(serve, visit):
    player = visit(serve(BURIED))
    player.tap(1, ".base")
    assert "8♥ from pile 1 onto 7♥" in player.cue and player.page.locator("#cue li").count() == 2
    assert player.marked("next") + player.marked("target") + player.marked("lit") == ["8H@1", "7H@2", "TH@3"]
    assert player.page.locator("#place-1 [data-number]").count() == 2
    player.press("Play it")
    assert player.shows(after(BURIED, [Move(1, 2), Move(1, 3)]))
    player.press("Undo")
    assert player.shows(BURIED)
    player.press("Redo")
    assert "2 moves" in player.page.inner_text("#status")


def test_the_keyboard_plays_and_every_card_has_a_label(serve, visit):
    player = visit(serve(BURIED))
    page = player.page

    def focus_after(*keys):
        for key in keys:
            page.keyboard.press(key)
            player.wait()
        return page.evaluate("document.activeElement.ariaLabel").replace("\xa0", " ")

    assert focus_after("Tab") == "8 of hearts, on top of pile 1"
    assert focus_after("ArrowUp") == "9 of hearts, the buried base of pile 1"
    assert focus_after("ArrowUp") == "Ace of clubs, on top of the up foundation"
    assert focus_after("ArrowDown", "ArrowDown", "Enter") == "8 of hearts, on top of pile 1, chosen"
    assert focus_after("ArrowRight") == "7 of hearts, on top of pile 2, a target"
    assert focus_after("Space") == "8 of hearts, on top of pile 2"
    assert page.inner_text("[aria-live]#cue").startswith("Moved 8")
    assert focus_after("u", "Shift+Enter").endswith("chosen") and player.shows(BURIED)
    assert focus_after("Escape", "ArrowDown") == "pile 10, empty"
    page.keyboard.press("Tab")
    expect(page.locator("#board :focus")).to_have_count(0)
    page.keyboard.press("r")
    expect(page.locator("#reshuffle")).to_have_text("Reshuffle (2)")
    assert page.locator(".card:not([aria-label])").count() == 0


def test_the_coach_speaks_when_on_and_draws_the_better_play(serve, visit):
    player = visit(serve(LOSABLE), PHONES[0])
    player.press("Coach")
    player.make(LOSABLE, Move(1, 2))
    expect(player.page.locator("#coaching")).to_contain_text("was the anchor of hearts", timeout=COMPILING_MS)
    player.press("Show better")
    assert player.shows(LOSABLE) and player.marked("next") and player.marked("next") != ["KH@1"]
    player.press("Coach")
    player.make(LOSABLE, Move(1, 2))
    assert player.served.table()["coaching"] is None
    player.press("Guide")
    expect(player.page.get_by_role("heading", name="How to win at Crescent")).to_be_visible()
    assert player.page.eval_on_selector("#guide img", "(picture) => picture.decode().then(() => true)")


def test_a_search_leaves_the_page_alive_and_can_be_cancelled(serve, visit):
    player = visit(serve(UNDECIDED))
    player.served.post("solve/1")
    assert player.served.table()["cue"]["paragraphs"][0].startswith("Unknown")  # and the solver is compiled
    for way_out, left in (("Cancel", 3), ("Reshuffle", 2)):
        player.served.post("solve/100000")
        expect(player.page.locator("#cue .waiting")).to_be_visible()
        player.press(way_out)
        assert player.served.table()["reshuffles"] == left
    player.press("Hint")  # which would wait for ever behind a search that had not stopped
    assert player.cue.startswith("Hint:")
    player.served.post("solve/100000")
    assert "crescent play" in player.served.stop()[0]


def test_a_board_with_a_mistake_is_corrected_in_place(serve, visit):
    board = Board.deal(1, seed=SEED)
    right, wrong = board.top(3), board.pile(1)[0]
    lines = str(board).splitlines()
    lines[5] = lines[5].removesuffix(str(right)) + str(wrong)
    player = visit(serve(17), PHONES[0])
    page = player.page
    player.press("New game")
    player.press("Type or paste")
    page.fill("#typed", "\n".join(lines))
    symbols = page.evaluate("(names) => names.map(withSymbols)", [str(right), str(wrong)])
    expect(page.locator(".missing")).to_have_text(f"Missing: {symbols[0]}")
    expect(page.locator(".surplus")).to_contain_text(f"{symbols[1]} is there three times")
    page.reload()
    player.press("Your own game")
    expect(page.locator("#play-own")).to_have_attribute("aria-disabled", "true")
    player.press("Pile 3")
    page.keyboard.type(str(right).lower())
    expect(page.locator("#findings")).to_contain_text("The board adds up")
    player.press("Play this board")
    assert player.shows(board) and page.locator("dialog[open]").count() == 0


def test_typed_text_and_names_stay_text(serve, visit):
    Path(MARKUP).write_text(str(BURIED))
    player = visit(serve(MARKUP))
    assert player.page.inner_text("#title") == f"Game {MARKUP}"
    player.press("New game")
    player.page.fill("#deal", "<b>x</b>")
    player.press("Deal")
    expect(player.page.locator("#deal-problem")).to_contain_text("'<b>x</b>'")
    player.press("Type or paste")
    player.page.fill("#typed", "1: 7H 8H <b>x</b>")
    expect(player.page.locator("#findings")).to_contain_text("'<b>x</b>'")


def test_face_down_no_reply_depends_on_an_unseen_card(serve, visit):
    """Two games that differ only in the cards that are never seen get the very same replies."""
    start = Board.deal(13, seed=1003, rules=Rules(face_down=True))
    moves = crescent_cli.play(start, "tips").history[:5]
    twin = after(start, moves).view().sample(Random(0))
    for _ in moves:
        twin.undo()
    assert twin != start

    def replies_to(board):
        player = visit(serve(board, "--coach"))
        replies = []
        player.page.on("response", lambda reply: reply.request.method == "POST" and replies.append(reply))
        settled = [re.sub('nonce=".*"', "", player.served.request("GET", "").read().decode())]
        for move, before in before_each(board, moves):
            player.make(before.view(), move)
            settled.append(player.served.table())
        player.tap(1, ".card:first-of-type")
        for button in ("Hint", "Can I still win?", "Why did I lose?", "Record", "Undo", "Redo", "Save"):
            player.press(button)
            settled.append(player.served.table())
        assert player.shows(after(board, moves).view())
        player.press("Your own game")
        player.press("Copy the table")
        # The coach's answer may come with one reply or with the next, and Save names a file by the time.
        sent = [reply.json() | {"isBusy": None, "coaching": None} for reply in replies]
        return re.sub(r"\d{8}-\d{6}(-\d)?", "", json.dumps([settled, sent]))

    assert replies_to(start) == replies_to(twin)


def test_a_companion_is_asked_for_each_turned_card(serve, visit):
    start = Board.deal(17, rules=Rules(face_down=True))
    player = visit(serve(start.view()), PHONES[0])
    player.tap(3)
    assert player.cue.startswith("Which card is on top of pile 3?") and player.marked("chosen") == ["??@3"]
    player.touch(player.page.get_by_role("button", name="K", exact=True))
    player.press("spades")
    player.press("Reshuffle")
    end = after(start, [Move(3, 8), RESHUFFLE])
    turned = after(after(start, [Move(3, 8)]).view(), [RESHUFFLE]).turned
    player.page.fill("#named", " ".join(str(end.top(pile)) for pile in turned))
    player.press("Name")
    assert player.shows(end.view()) and player.page.locator("#controls").is_visible()


def test_tabs_share_the_game_files_download_and_the_page_says_when_the_server_has_gone(serve, visit):
    served = serve(17, "--no-transfer")
    first, second = visit(served), visit(served)
    first.press("Reshuffle")
    assert "another tab" in served.post("reshuffle?position=1")["cue"]["paragraphs"][0]
    end = after(Board.deal(17, rules=Rules(transfer=False)), [RESHUFFLE])
    expect(second.page.locator("#reshuffle")).to_have_text("Reshuffle (2)")
    first.page.reload()
    first.page.wait_for_selector("#place-1")
    assert first.shows(end) and second.shows(end)
    for button, text in (("Save", f"{end}\n"), ("Record", "transfer: no\nreshuffle\n")):
        with first.page.expect_download() as download:
            first.press(button)
        assert Path(download.value.path()).read_text() == text
    served.stop()
    expect(first.page.get_by_role("alert").first).to_contain_text("The server has gone")
