"""A file reads the same however it was saved or typed."""

import pytest

import plyground as pg
from plyground import formats, gomoku
from plyground.formats import _archives
from support.records import all_of, names, play_of, specimens

pytestmark = pytest.mark.filterwarnings("ignore:.*line [0-9]+. .* is not used")

SPECIMENS = specimens()
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "blank lines": lambda text: f"\n \n{text}\n\t\n".encode(),
    "title": lambda text: f"Club games (spring 2024, rounds 1-3)\n=====\n\n{text}".encode(),
    "title like a move": lambda text: f"Q1 2024: F5 openings [draft]\n{text}".encode(),
    "remark": lambda text: f"# f5d6 h8i9 (;B[aa])\n// 0,0\n% x\n{text}".encode(),
    "title with numbers": lambda text: f"Openings of rounds 1, 2, 3\n{text}".encode(),
    "dos end": lambda text: f"{text}\x1a".encode(),
}


def read(content, **options):
    return list(map(all_of, formats.loads(content, **options)))


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("format", SPECIMENS)
def test_saved_any_way(format, how):
    clean = read(SPECIMENS[format], format=format)
    assert clean
    assert read(SAVED[how](SPECIMENS[format])) == clean


@pytest.mark.parametrize("case", [str.upper, str.lower])
@pytest.mark.parametrize("format", sorted(SPECIMENS.keys() - {"json", "rif"}))
def test_either_letter_case(format, case):
    def play(text):
        return [(play_of(game), game.result) for game in formats.loads(text)]

    assert play(case(SPECIMENS[format])) == play(SPECIMENS[format])


@pytest.mark.parametrize("format", SPECIMENS)
def test_the_size_of_blocks_does_not_matter(format, monkeypatch):
    clean = read(SPECIMENS[format])
    for size in (37, 64, 101):
        monkeypatch.setattr(_archives, "BLOCK_BYTES", size)
        assert read(SAVED["crlf"](SPECIMENS[format]), format=format) == clean
        monkeypatch.setattr(_archives, "BLOCK_BYTES", size // 30)
        assert read(SPECIMENS[format], format=format) == clean


@pytest.mark.parametrize("moves", ["f5 d6 c3 d3 c4", "h8 i9 j10 k11 a15"])
@pytest.mark.parametrize(
    "layout",
    [
        "{}{}{}{}{}",
        "{}, {}, {}, {}, {},",
        "{};{};{};{};{}",
        "{}-{}-{}-{}-{}",
        "\t{}\t{}\xa0{}  {} {} ",
        '"{}","{}","{}","{}","{}"\n,,,,',
        "1. {} {} 2. {} {} 3. {}",
        "1.{} 2.{} 3.{} 4.{} 5.{}",
        "1 {} {} 2 {} {} 3 {}",
        "1. {} {}\n2. {} {}\n3. {}",
        "1. {} {}\n\n3. {} {}\n5. {}",
        "1) {}\n2) {}\n3) {}\n4) {}\n5) {}",
        "1. {} {} 2. {} {}\n3. {}",
        "Game 1: {}{}{}{}{}  # sharp",
        "Game 1\n{}{}{}{}{} *",
    ],
)
def test_moves_typed_any_way(layout, moves):
    for text in (layout.format(*moves.split()), layout.format(*moves.upper().split())):
        games = formats.loads(f"{text}\n\n{text}")
        assert list(map(names, games)) == [moves.replace(" ", "")] * 2
        assert games[0].board.game == ("othello" if moves[0] == "f" else "gomoku")


@pytest.mark.parametrize("lines", [["f5d6", "f5f6", "f5f4"], ["h8i9", "g7a1b2", "c3d4e5"]])
def test_a_numbered_list_is_not_one_game(lines):
    text = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
    assert list(map(names, formats.loads(text))) == lines


@pytest.mark.parametrize(
    "text",
    ["0,1,-2,0", " 0, 1,  - 2, 0,", "(0,1) (-2,0)", "1. 0,1 2. -2,0", "0;+1;\u22122;0", "0 1 -2 0"],
)
def test_offsets_typed_any_way(text):
    [game] = formats.loads(text)
    assert game.board == gomoku.Board.from_moves("h7f8")


@pytest.mark.parametrize("format", SPECIMENS)
@pytest.mark.parametrize("name", ["games", "GAMES.TXT", "games.ggf", "games.json"])
def test_content_outweighs_the_extension(tmp_path, format, name):
    (tmp_path / name).write_text(SPECIMENS[format], encoding="utf-8")
    assert list(map(all_of, pg.load(tmp_path / name))) == read(SPECIMENS[format], format=format)
