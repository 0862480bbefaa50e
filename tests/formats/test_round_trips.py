import struct

import pytest

import plyground as pg
from plyground import formats, gomoku, lines, othello
from support.records import WIPEOUT, WITH_PASS, annotated, every_kind, names, play_of, played

KINDS = {"ggf": ["othello"], "pgn": ["othello"], "sgf": ["othello", "gomoku"]}


def wthor(*records, count=None, size=8):
    count = len(records) if count is None else count
    header = struct.pack("<4BIHHBBBB", 20, 24, 1, 2, count, 0, 1999, size, 0, 24, 0)
    return header + b"".join(struct.pack("<HHHBB60s", 0, 1, 0, s, 30, bytes(m)) for s, m in records)


@pytest.mark.parametrize("format", KINDS)
def test_full_formats_keep_the_whole_record(tmp_path, format):
    games = [game for game in every_kind() if game.board.game in KINDS[format]]
    pg.save(games, tmp_path / f"games.{format}")
    for game, back in zip(games, pg.load(tmp_path / f"games.{format}"), strict=True):
        assert (play_of(back), back.result) == (play_of(game), game.result)
        assert (back.times, back.comments) == (game.times, game.comments)
        assert back.headers.items() >= game.headers.items()


@pytest.mark.parametrize("result", [1, 0, -1, None])
@pytest.mark.parametrize("ending", ["resignation", "time", "forfeit", None])
@pytest.mark.parametrize("suffix", ["ggf", "pgn", "sgf", "wtb", "psq"])
@pytest.mark.parametrize("plies", [6, 999])
def test_a_recorded_result_is_kept_whatever_the_board_shows(
    tmp_path, suffix, result, ending, plies
):
    game = played(gomoku.Board() if suffix == "psq" else othello.Board(), plies)
    game.result = result
    game.headers.update({"Termination": ending} if ending else {})
    pg.save([game], tmp_path / f"game.{suffix}")
    [back] = pg.load(tmp_path / f"game.{suffix}")
    assert (back.moves, back.result) == (game.moves, game.result)
    if suffix in KINDS:
        assert back.headers.get("Termination") == ending


def test_a_recorded_score_crosses_formats():
    games = formats.loads('[Result "12-52"]\n1. f5 d6')
    for format in ("ggf", "sgf", "pgn"):
        games = formats.loads(formats.dumps(games, format))
    assert games[0].headers["Score"] == "12-52"
    assert '"64-0"' in formats.dumps(othello.Board.from_moves(WIPEOUT), "pgn")


@pytest.mark.filterwarnings("ignore:.* cannot hold the")
def test_lists_keep_the_moves(tmp_path):
    discs = [game for game in every_kind() if game.board.game == "othello"]
    discs.append(pg.Game.from_board(othello.Board.from_moves(WITH_PASS[:-2] + "pa")))
    stones = [played(gomoku.Board(), plies) for plies in (0, 1, 1, 2, 999)]
    for games in (discs, stones):
        pg.save(games, tmp_path / "games.txt")
        assert list(map(play_of, pg.load(tmp_path / "games.txt"))) == list(map(play_of, games))
    positions = formats.loads(formats.dumps(discs, "obf"))
    assert [game.board for game in positions] == [game.board for game in discs]
    assert formats.dumps(gomoku.Board.from_moves("k10l12", 20), "offsets") == "0,0, 1,-2\n"


@pytest.mark.parametrize("name", ["Zoë", "3,4", "-1", "# x", '"q"', "a, 1", "Piskvorky 9x9"])
def test_psq_keeps_names_times_and_rule(name):
    game = played(gomoku.Board(20, "caro"), 9)
    game.headers.update(Black=name, White=name)
    [back] = formats.loads(formats.dumps(game, "psq"))
    assert (play_of(back), back.times, back.headers) == (play_of(game), game.times, game.headers)


def test_wthor_is_read_as_specified(tmp_path):
    (tmp_path / "a.wtb").write_bytes(wthor((20, [56, 64, 33])))
    [bare] = pg.load(tmp_path / "a.wtb")
    assert (names(bare), bare.result, bare.headers["Black"]) == ("f5d6c3", -1, "player 1")
    header = struct.pack("<4BIH6x", 20, 24, 1, 2, 0, 2)
    (tmp_path / "wthor.jou").write_bytes(header + struct.pack("20s20s", b"???", b"L\xe9a\0junk"))
    [named] = pg.load(tmp_path / "a.wtb")
    assert (named.headers["Black"], named.headers["Date"]) == ("Léa", "1999")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (wthor((32, [56]), (32, [56, 11])), "game 2: move 2: a1 is illegal"),
        (wthor((32, [56, 0, 64])), "move 2: the code 0"),
        (wthor((32, [59])), "move 1: the code 59"),
        (wthor((65, [56])), "score 65"),
        (wthor((32, [56]), count=2), "game 2: the file is cut short"),
        (wthor((32, [56]), (32, [56]), count=1), "goes on after"),
        (wthor(size=10), "read for 8x8 only"),
        (b"", "header"),
    ],
    ids=range(8),
)
def test_a_bad_wthor_file(tmp_path, content, cause):
    (tmp_path / "bad.wtb").write_bytes(content)
    with pytest.raises(pg.ParseError, match=cause):
        pg.load(tmp_path / "bad.wtb")


@pytest.mark.filterwarnings("ignore:.* cannot hold the")
def test_wthor_files_share_their_names(tmp_path):
    games = [played(othello.Board(), 99, seed) for seed in range(2)]
    for year, (game, name) in enumerate(zip(games, ["Zoë", "Ann"], strict=True), 2020):
        game.headers.update(Black=name, White="Bo", Event=f"Cup {year}", Date=str(year))
        pg.save([game], tmp_path / f"{year}.wtb")
    for year, game in enumerate(games, 2020):
        [back] = pg.load(tmp_path / f"{year}.wtb")
        assert back.moves == game.moves
        assert back.headers == game.headers | {"Score": back.headers["Score"]}
    assert (tmp_path / "WTHOR.JOU").stat().st_size == 16 + 4 * 20
    with pytest.warns(UserWarning, match="stores the name"):
        pg.save(annotated(othello.Board(), 4), tmp_path / "long.wtb")


@pytest.mark.parametrize(
    ("name", "boards", "cause"),
    [
        ("a.sgf", [othello.Board(), lines.Board()], "game 2 does not fit sgf"),
        ("a.txt", [othello.Board(), gomoku.Board()], "not gomoku"),
        ("a.pos", [gomoku.Board(), gomoku.Board(20)], "differs"),
        ("a.pos", [gomoku.Board(first=pg.WHITE)], "White moving first"),
        ("a.psq", [gomoku.Board(connect=4)], "connect"),
        ("a.psq", [gomoku.Board()] * 2, "one game"),
        ("a.wtb", [othello.Board(), othello.Board("parallel")], "set-up"),
        ("a.rif", [gomoku.Board()], "not written"),
        ("a.doc", [gomoku.Board()], "give a format"),
    ],
)
def test_what_does_not_fit_is_refused_and_nothing_is_touched(tmp_path, name, boards, cause):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=cause):
        pg.save(boards, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
