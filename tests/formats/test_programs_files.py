"""The files of Logistello, Yixin, Piskvork, RenLib and China's contest."""

import random
from pathlib import Path

import pytest

import plyground as pg
from plyground import formats, gomoku
from support.records import BINARY, READ_ONLY, all_of, names

pytestmark = pytest.mark.filterwarnings("error")

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
HEADER = BINARY["lib"][:20]
#: Black's last move makes two threes.
DOUBLE_THREE = gomoku.Board.from_moves("h8a1i8a3j9a5j10a7j8").moves


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("three_stones.sav", ["h8h9g9"]),
        ("renlib_three.lib", ["h8i8h7"]),
        ("renlib_three.pos", ["h8i8h7"]),
        ("renlib_three.bdt", ["h8i8h7", "h8i8h7j7k7l7m7n7"]),
        ("contest_record.txt", ["h8h9i8i9j8j9k8k9l8"]),
        ("old_piskvork.rec", ["i12i11j12j11k12k11l12l11m12"]),
    ],
)
def test_the_content_tells_the_format(name, moves):
    games = pg.load(CASES / name)
    assert list(map(names, games)) == moves
    assert list(map(all_of, formats.loads((CASES / name).read_bytes()))) == list(map(all_of, games))


def test_logistellos_margins_are_blacks():
    games = pg.load(CASES / "signed_moves.gam")
    assert [(g.board.margin(), g.headers["Margin"]) for g in games] == [(6, "6"), (-12, "-12")]


def test_the_headers_of_each_format():
    [old] = pg.load(CASES / "old_piskvork.rec")
    assert (old.headers, old.result, old.board.size) == ({"Black": "Ann", "White": "Bo"}, 1, 20)
    first = formats.loads(READ_ONLY["bdt"])[0]
    assert first.headers == {"Event": "Cup,2001", "Black": "Ann", "White": "Bo", "Swap": "R"}
    assert (first.result, first.comments) == (1, {0: "sharp"})
    [game] = formats.loads(READ_ONLY["contest"])
    occasion = {"Date": "2020.01.01 14:00", "Site": "沈阳", "Event": "Cup"}
    assert game.headers == {"Black": "甲", "White": "乙"} | occasion
    assert (names(game), game.result, game.comments) == ("h8j10", -1, {1: "MARK[1]"})


def test_a_library_gives_a_game_for_each_line_of_play():
    first, second = formats.loads(BINARY["lib"])
    assert (names(first), first.comments, names(second)) == ("h8i8h7", {3: "a\nb"}, "h8g9")
    # A label on an empty point is no move, and an old comment ends with its top bit set.
    [game] = formats.loads(HEADER + b"\x78\x20ok\xa1\0" + b"\x79\x43\0\1A\0")
    assert (names(game), game.comments) == ("h8", {1: "ok!"})
    content = HEADER + b"\x78\x48" + "花月必胜的开局".encode("gbk") + b"\0\0"
    with pytest.warns(UserWarning, match="gb18030"):
        assert formats.loads(content)[0].comments == {1: "花月必胜的开局"}


def test_a_random_library_gives_its_leaves():
    chance, leaves = random.Random(1), []

    def written(path, has_sibling):
        free = sorted({*range(225)} - {*path})
        children = chance.sample(free, chance.randint(0, 3) if len(path) < 7 else 0)
        leaves.extend([path] * (not children))
        row, column = divmod(path[-1], 15)
        node = bytes([16 * row + column + 1, 128 * has_sibling + 64 * (not children)])
        return node + b"".join(written([*path, c], c != children[-1]) for c in children)

    content = HEADER + b"".join(written([first], first != 9) for first in range(10))
    assert len(leaves) > 100
    assert [game.moves for game in formats.loads(content)] == leaves


def test_the_judges_result_stands_after_a_move_off_the_board():
    for [game] in (pg.load(p := CASES / "0_1_2_2.psq"), formats.loads(p.read_bytes())):
        assert (game.board.ply, game.result) == (3, -1)
        assert game.headers["Termination"] == "forfeit: 0,0 is off the board"


@pytest.mark.parametrize("name", ["2026_12_25_1", "26_12_25_1", "2026_01_05_2", "3_4_5_0"])
def test_a_date_is_not_taken_for_the_judges_name(tmp_path, name):
    for moves in ("h8 i9", "h8"):
        game = gomoku.Game(board=gomoku.Board.from_moves(moves))
        game.resign(reason="forfeit")
        pg.save(game, tmp_path / f"{name}.psq")
        assert pg.load(tmp_path / f"{name}.psq")[0].result == game.result


@pytest.mark.parametrize(
    ("frame", "move"),
    [
        ("Piskvorky 15x15, 11:11, 0\n{}0", "{x1},{y1},5\n"),
        ("Piskvorky 15x15, 11:11, 0\n{}a\nb\n-1", "{x1},{y1},5\n"),
        ("a\nb\n{}0", "{x},{y},5\n"),
        ("15\n15\n9\n{}", "{y} {x}\n"),
    ],
)
def test_a_game_of_renju_may_end_on_a_foul(frame, move):
    points = (divmod(point, 15) for point in DOUBLE_THREE)
    moves = "".join(move.format(x=x, y=y, x1=x + 1, y1=y + 1) for y, x in points)
    [game] = formats.loads(frame.format(moves), rule="renju", size=15)
    assert (game.board.ply, game.result) == (8, -1)
    assert game.headers["Termination"] == "forfeit: j8 is forbidden"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ((CASES / "off_board_middle.psq").read_bytes(), "move 4: -1,0 is off the board"),
        ("+f5-d6-c3: +04 10", "move 3: White moves out of turn"),
        ("+f5-d6+c: +04 10", "move 3: .* is neither a move"),
        ("15\n15\n3\n7 7\n6 7\n", "counts 3 moves, but holds 2"),
        ("15\n20\n1\n7 7\n", "not square"),
        ("15\n15\n1\n7 15\n", "move 1"),
        ("a\nb\n1,1,5\n2,x,5\n", "move 2"),
        (BINARY["lib"][:-2], "cut short"),
        (HEADER + b"\x78\0\0\0\x79\x40", "move 2: .*with a pass"),
        (HEADER[:8] + b"\4\0" + HEADER[10:], "4.0 is newer"),
        (",=[,,,888,,,]", "two hexadecimal digits"),
        (",=[,,x,88,,,]", "must be \\+, = or -"),
        ("{[C6][a][b];B(J,10)}", "cannot play the contest's game 'C6'"),
        ("{[C5][a][b];B(J,10);B(J,11)}", "move 2: Black moves out of turn"),
        ("{[C5][a][b];B(J,10);W(J", "cut short"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_bad_file_names_its_cause(content, cause):
    with pytest.raises(pg.ParseError, match=cause):
        formats.loads(content)
