"""Boards as people type and save them."""

import pickle
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from positions import any_position, scattered
from support import vectors

from crescent_cli import Board, InputError, Rules
from crescent_cli.game.cards import CARDS_BY_NAME
from crescent_cli.notation.cards import NUMBER_WORDS
from crescent_cli.notation.inputs import load_game
from crescent_cli.notation.log import play_written
from crescent_cli.notation.moves import parse_moves
from crescent_cli.text import decode

FRESH = Board.deal(0)
PLAYED = scattered(1003, Rules(2, transfer=False, takeback=False), most=5)
PILE_LINES = str(FRESH).splitlines()[3:]
BARE_LINES = [line.partition(": ")[2] for line in PILE_LINES]
RANK_WORDS = ("ace", *NUMBER_WORDS[2:], "Jack", "Queen", "King")
SUIT_WORDS = {"C": "clubs", "D": "diamonds", "H": "Hearts", "S": "Spades"}


def suits(template):
    """Rewrites each card, with `template` holding a form for each of C, D, H and S."""
    forms = dict(zip("CDHS", template.split(","), strict=True))
    return lambda text: re.sub(r"\b(\w)([CDHS])\b", lambda card: forms[card[2]].format(card[1]), text)


def each_card(template):
    def spell(name):
        card = CARDS_BY_NAME[name[0]]
        return template.format(card=card, rank=RANK_WORDS[card.rank - 1], suit=SUIT_WORDS[card.suit])

    return lambda text: re.sub(r"\b\w[CDHS]\b", spell, text)


def labels(template):
    return lambda text: re.sub(r"(?m)^(\d+): ", lambda label: template.format(int(label[1])), text)


def rows(template, separator):
    return lambda text: "\n".join(
        template.format(separator.join(line.replace(":", "").split())) for line in text.splitlines()
    )


def below(title):
    return lambda text: f"{title}\n{text}"


SPELLINGS = {
    "ten": lambda text: text.replace("T", "10"),
    "lower case": str.lower,
    "upper case": str.upper,
    "symbols": suits("{}♣,{}♦,{}♥,{}♠"),
    "outlined": suits("{}♧,{}♢,{}♡,{}♤"),
    "emoji": suits("{}♣\ufe0f,{}♦\ufe0f,{}❤\ufe0f,{}♠\ufe0f"),
    "spaced symbols": suits("{} ♣,{} ♦,{} ♥,{} ♠"),
    "symbol first": suits("♣{},♦{},♥{},♠{}"),
    "suit first": suits("C{},D{},H{},S{}"),
    "suit first with tens": lambda text: suits("c{},d{},h{},s{}")(text).replace("T", "10"),
    "suit, then a number": each_card("{card.suit}{card.rank}"),
    "suit, then two digits": each_card("{card.suit}{card.rank:02}"),
    "two digits, then suit": each_card("{card.rank:02}{card.suit}"),
    "words": each_card("{rank} of {suit},"),
    "names of pictures": each_card("{rank}_of_{suit}"),
    "suits in words": suits("{} clubs,{} Diamonds,{} of hearts,{}-spade"),
    "pictures": lambda text: re.sub(
        r"\w+ of \w+", lambda card: unicodedata.lookup(f"playing card {card[0]}"), SPELLINGS["words"](text)
    ).replace(", ", ""),
    "counted from 0": lambda text: re.sub(r"(?m)^\d+", lambda label: str(int(label[0]) - 1), text),
    "run together": lambda text: re.sub(r"(?<=[CDHS]) ", "", text),
    "commas": lambda text: re.sub(r"(?<=[CDHS]) ", ", ", text),
    "semicolons": lambda text: text.replace(" ", ";"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "extra spaces": lambda text: "  " + text.replace(" ", " \u00a0 ").replace("\n", "  \n  "),
    "long dash": lambda text: text.replace("-", "\u2014"),
    "the word empty": lambda text: text.replace("-", "(empty)"),
    "nothing for empty": lambda text: text.replace("-", ""),
    **{f"label {form!r}": labels(form) for form in ("{}. ", "{}) ", "{:02}:", "{} ", "{} - ", "{}.0,", "")},
    **{f"label {form!r}": labels(form) for form in ("Pile {} ", "PILE{}: ", "Pile #{}: ", "Pile {}\n")},
    "any order": lambda text: "\n".join(reversed(text.splitlines())),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n \n") + "\n\n",
    "comments": lambda text: "# 7H 8H\n" + text.replace("\n", " # not 9C\n// either\n"),
    "title": below("Crescent, as I left it on 3 March at 10:15"),
    "numbered title": below("Game 17"),
    "underlined title": below("Down to the wire\n================"),
    "column names": below("pile,1,2,3,4,5,6"),
    "code fence": lambda text: f"```\n{text}\n```",
    "foundations on one line": lambda text: re.sub(
        r"up: (AC AD AH AS)\ndown:(?= KC KD KH KS)", r"Foundations: \1", text
    ),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "csv": rows("{},,,", ","),
    "quoted csv": rows('"{}","",""\n,,,', '","'),
    "european csv": lambda text: "sep=;\n" + rows("{};;", ";")(text),
    "markdown table": rows("| {} |", " | "),
    "other words": lambda text: text.replace("reshuffles:", "Redeals left =").replace(
        "takeback", "Take-back"
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_board_reads_the_same_however_it_is_typed(spelling):
    assert () in PLAYED.piles
    for board in (FRESH, PLAYED):
        assert Board.parse(SPELLINGS[spelling](str(board))) == board


@pytest.mark.parametrize("lines", [PILE_LINES, BARE_LINES])
def test_a_fresh_deal_needs_only_its_piles(lines):
    assert Board.parse("\n".join(lines)) == FRESH
    assert Board.parse("\n".join(["My deal", *lines])) == FRESH


def test_top_first_turns_the_piles_and_nothing_else():
    turned = Board.parse(str(PLAYED), top_first=True)
    assert turned.piles == tuple(pile[::-1] for pile in PLAYED.piles)
    assert (turned.up, turned.down) == (PLAYED.up, PLAYED.down)


@settings(max_examples=150)
@given(any_position())
def test_any_position_survives_printing_and_reading(board):
    assert Board.parse(str(board)) == board


@settings(max_examples=100)
@given(any_position(), st.sampled_from(sorted(SPELLINGS)))
def test_any_position_survives_any_spelling(board, spelling):
    assert Board.parse(SPELLINGS[spelling](str(board))) == board


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        start, length = draw(st.integers(0, len(text))), draw(st.integers(0, 25))
        patch = draw(st.text(max_size=4) | st.text("0123456789ATJQKCDHS♥-:#. \n", max_size=8))
        text = text[:start] + patch + text[start + length :]
    return text


@pytest.mark.slow
@settings(max_examples=500)
@given(st.text() | damaged(str(FRESH)) | damaged(str(PLAYED)) | damaged("\n".join(BARE_LINES)))
def test_any_text_gives_a_board_or_one_clear_line(text):
    try:
        board = Board.parse(text)
    except InputError as error:
        assert str(error).isprintable() and 15 < len(str(error)) < 500
    else:
        assert Board.parse(str(board)) == board


def edited(old, new, lines=PILE_LINES):
    text = "\n".join(lines)
    assert old in text
    return text.replace(old, new, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (edited("JC", "JX"), "line 3: 'JX' is not a card"),
        (edited("8S", "1S"), "line 1: '1S' is not a card"),
        (re.sub("[CDHS]", "?", "\n".join(BARE_LINES)), r"line 1: '8\?' is not a card.*UTF-8"),
        (edited("7D", "7H"), "three 7H and only one 7D.*7H is on lines 5, 6, 14"),
        (edited("QS", "KS"), "three KS and only one QS.*KS is on lines 1, 13 and in a foundation"),
        ("\n".join(line[-2:] for line in BARE_LINES), r"only one card: write \?\? for each hidden one"),
        (" ".join(line[-2:] for line in BARE_LINES), r"only one card: write \?\? for each hidden one"),
        (edited("1:", "Foundations:\nAC AD AH AS\n1:"), "17 piles.*'up:' and 'down:'"),
        (re.sub(r"up:(.*)\ndown:", r"Foundations:\1", str(PLAYED)), "after 'up:' and 'down:'"),
        (edited(" JC", ""), "line 3 has 5 cards: the board lacks JC"),
        ("\n".join(BARE_LINES[:15]), "lines 1 to 15: found 15 piles"),
        (edited(PILE_LINES[8], ""), "found 15 piles.*add pile 9"),
        ("\n".join([*BARE_LINES, "-"]), "line 17: this makes 17 piles"),
        (edited("4:", "3:"), "line 4: pile 3 is already on line 3"),
        (edited("16:", "17:"), "line 16: there is no pile 17"),
        (edited("2S TD", "5: 2S TD", BARE_LINES), "line 2: this is labelled 5 but comes as pile 2"),
        (edited("5:", "and then\n5:"), "line 5: 'and then' is not a pile"),
        (edited("1:", "0:"), "line 1: there is no pile 0"),
        (edited("QS 8S 5H", "QS 8S 5H checked"), "line 1: 'checked' is not a card.*start a note with #"),
        (
            re.sub(r"\b(\w)[CDHS]\b", r"Kreuz-\1", "\n".join(["Mine", *PILE_LINES])),
            "line 2: 'Kreuz-8' is not a",
        ),
        (
            re.sub(r"\b(\w)[CDHS]\b", r"Kreuz-\1", "\n".join(["Mine", *BARE_LINES])),
            "line 2: 'Kreuz-8' is not a",
        ),
        (edited("8S KC 4H QS 8S 5H", "huit roi quatre"), "line 1: 'huit' is not a card"),
        (re.sub(r"(up|down):.*", "", str(PLAYED)), "part-played board needs its foundations"),
        (re.sub(r"down:.*", "", str(PLAYED)), "foundations' top cards, after 'down:'"),
        (edited("1:", "up: 2H 3H\n1:"), "line 1: 'up' takes one card of each suit"),
        (edited("1:", "reshuffles: 10\n1:"), "line 1: reshuffles must be a number from 0 to 9"),
        (edited("1:", "transfer: maybe\n1:"), "line 1: transfer must be yes or no"),
        (edited("1:", "transfer: no\ntransfer: yes\n1:"), "line 2: 'transfer' was already given"),
        (edited("1:", "reshufles: 1\n1:"), "line 1: .* may be about"),
        (edited("1:", "My game, with 2 reshuffles left\n1:"), "line 1: .* may be about"),
        (
            re.sub(r"up:.*", "up: AC", str(PLAYED)),
            "the board lacks 2C, 3C, 4C and 35 more: check the piles, and the foundations",
        ),
        ("", "it is empty"),
        ("Dear Sir", "line 1, 'Dear Sir', is not a pile"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_board_gets_the_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        Board.parse(text)


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [(name, mark) for name in ("utf-8", "utf-16-le", "utf-16-be") for mark in ("", "\ufeff")]
    + [("utf-32", "")],
)
def test_any_unicode_encoding_is_read(tmp_path, encoding, mark):
    path = tmp_path / "board.txt"
    path.write_bytes((mark + SPELLINGS["symbols"](str(PLAYED)).replace("\n", "\r\n")).encode(encoding))
    assert load_game(str(path)) == PLAYED


def test_the_windows_code_page_and_colour_codes_are_read(tmp_path):
    path = tmp_path / "board.txt"
    text = f"Zoë\n\x1b[1m{PLAYED}\x1b[0m".replace("-", "\u2013").replace(" ", "\u00a0")
    path.write_bytes(text.encode("cp1252"))
    assert load_game(str(path)) == PLAYED


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Łódź", "utf-16"),
        ("Игра", "utf-16"),
        ("# ゲーム、", "shift_jis"),
        ("Šťastný", "cp1250"),
    ],
)
def test_a_title_in_any_language_does_no_harm(tmp_path, title, encoding):
    path = tmp_path / "board.txt"
    path.write_bytes(f"{title}\n{PLAYED}".encode(encoding))
    assert load_game(str(path)) == PLAYED


@pytest.mark.parametrize("spelling", ["symbols", "emoji", "outlined"])
def test_symbols_that_a_wrong_encoding_has_garbled_are_refused_with_the_remedy(tmp_path, spelling):
    path = tmp_path / "board.txt"
    path.write_bytes(SPELLINGS[spelling](str(PLAYED)).encode("utf-8-sig") + b" # Zo\xeb")
    with pytest.raises(InputError, match="symbol was lost in saving, save as UTF-8"):
        load_game(str(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "½ game", "€5\u00a0a game", "… 1\u20132", "Ã\n“x”"])
def test_short_text_is_decoded_exactly(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_pictures_of_cards_are_decoded(tmp_path, encoding):
    path = tmp_path / "board.txt"
    path.write_text(SPELLINGS["pictures"]("\n".join(["宾樊粘妇", *BARE_LINES])), encoding)
    assert load_game(str(path)) == FRESH


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "it is empty"),
        (bytes(range(256)), "is binary"),
        (bytes(100), "is binary"),
        (b"PK\x03\x04...", "workbook.*save the board file as plain text or CSV"),
        (b"{\\rtf1 1: 8S}", "rich text"),
        *(
            (pickle.dumps("PySolFC", protocol) * 2, "PySolFC saved game.*pysol:NUMBER")
            for protocol in range(6)
        ),
        (b"#" * 1_000_001, "the limit for a board file is 1 MB"),
        (b"won, 1 reshuffle left, a" + b" " * 900_000 + b"!", "line 1, .* is not a pile"),
        (b"7H " * 300_000, "line 1: this is too long"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_a_file_that_is_no_board_is_refused(tmp_path, data, message):
    path = tmp_path / "board.txt"
    path.write_bytes(data)
    with pytest.raises(InputError, match=f"board.txt.*{message}"):
        load_game(str(path))


def test_given_rules_override_the_file(tmp_path):
    path = tmp_path / "board.txt"
    path.write_text(str(PLAYED))
    board = load_game(str(path), reshuffles=0, transfer=True)
    assert (board.reshuffles, board.transfer, board.takeback) == (0, True, False)


def test_deals_by_number():
    assert load_game("17") == load_game("0:17") == Board.deal(17)
    assert load_game("42:17", takeback=False) == Board.deal(17, seed=42, rules=Rules(takeback=False))


@pytest.mark.parametrize("vector", vectors("pysolfc_deals"), ids=lambda vector: vector["game"])
def test_pysolfc_deals_and_their_wins(vector):
    board = load_game(vector["game"])
    assert [list(map(str, pile)) for pile in board.piles] == vector["piles"]
    if vector.get("win"):
        assert play_written(board, parse_moves(vector["win"])[0]).board.won


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (str(2**63), "from 0 to 9223372036854775807"),
        ("9" * 5000, "from 0 to 9223372036854775807"),
        ("1:2:3", "INDEX or SEED:INDEX"),
        ("pysol:0", "at least 1"),
        ("pysol:" + "1" * 21, "at most 20 digits"),
        (f"pysol:ms{2**33}", "after ms is from 1 to 8589934591"),
        ("pysol:-5", "after pysol: comes a game number"),
        ("#123456", "pysol:NUMBER"),
        ("pysol:abc", "after pysol: comes a game number"),
        ("no-such-file.txt", "there is no file or game"),
        ("", "there is no file or game"),
        (".", "cannot read"),
    ],
    ids=lambda value: value[:12],
)
def test_a_wrong_game_is_refused(game, message):
    with pytest.raises(InputError, match=message):
        load_game(game)


def test_pysolfc_s_own_spellings_of_a_number(tmp_path, monkeypatch):
    assert (
        load_game("pysol:#ms123")
        == load_game("PySol: ms123")
        == load_game("#ms123")
        == load_game("pysol:123")
    )
    assert (
        load_game("pysol:#1234-5678-9012")
        == load_game("pysol:1234 5678 9012")
        == load_game("pysol:123456789012")
    )
    microsoft, twister = load_game("ms123456"), load_game("pysol:123456")
    assert microsoft == load_game("pysol:ms123456") != twister
    monkeypatch.setattr("crescent_cli.notation.games.FIRST_TWISTER_GAME", 10**6)
    assert load_game("pysol:123456") == microsoft
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ms123456").write_text(str(PLAYED))
    assert load_game("ms123456") == PLAYED
