"""Real files, against the answers that were worked out for them independently."""

import csv
import shutil
import struct

import pytest

import plyground as pg
from plyground import formats
from support.records import all_of, names, play_of

WINNERS = {"black": 1, "white": -1, "draw": 0}


def test_wthor_games_match_their_stored_scores(samples):
    years = {y: pg.load(samples / f"wthor/WTH_{y}.wtb") for y in (1977, 1980, 1985, 1986)}
    games = [game for year in years.values() for game in year]
    assert len(games) == 2566
    for game in games:
        black, white = map(int, game.headers["Score"].split("-"))
        assert game.result == (black > white) - (black < white)
        assert not game.board.is_over() or game.board.margin() == black - white
    for year, record, discs, score in [
        (1977, 8, (16, 47), "16-48"),
        (1980, 16, (32, 31), "33-31"),
        (1986, 548, (31, 31), "32-32"),
        (1985, 37, (13, 37), "12-52"),
    ]:
        game = years[year][record]
        assert (game.board.counts(), game.headers["Score"]) == (discs, score)
        assert game.headers["Date"] == str(year)
    assert not years[1985][37].board.is_over()


@pytest.mark.parametrize("name", ["WTH_1977", "WTH_1980", "WTHOR-1980"])
def test_pgn_equals_wthor_game_for_game(samples, name):
    def essence(game):
        return (
            game.moves,
            game.result,
            [game.headers[k] for k in ("Score", "Date", "Black", "White")],
        )

    binary = pg.load(samples / f"wthor/WTH_{name[-4:]}.wtb")
    text = pg.load(samples / f"othello-pgn/{name}.pgn")
    assert list(map(essence, text)) == list(map(essence, binary))


def test_wthor_is_rewritten_byte_for_byte(samples, tmp_path):
    for name in ("WTHOR.JOU", "WTHOR.TRN"):
        shutil.copyfile(samples / "wthor" / name, tmp_path / name)
    original = samples / "wthor/WTH_1985.wtb"
    through_pgn = formats.loads(formats.dumps(pg.load(original), "pgn"))
    pg.save(through_pgn, tmp_path / "copy.wtb")
    copied, expected = (tmp_path / "copy.wtb").read_bytes(), original.read_bytes()
    assert copied[16:] == expected[16:]
    assert struct.unpack_from("<IHH", copied, 4) == struct.unpack_from("<IHH", expected, 4)


def test_ggf_games_replay_to_their_results(samples):
    small, *games = pg.load(samples / "ggf/test2.ggf")
    games += [*pg.load(samples / "ggf/TestGames.ggf"), small]
    assert (len(games), small.board.size) == (15, 4)
    for game in games:
        margin = game.board.margin() - float(game.headers.get("Komi", 0))
        assert float(game.headers["Margin"]) == pytest.approx(margin, abs=0.01)
    assert (games[0].board.counts(), games[0].times[0]) == ((19, 45), 27.23)


def test_obf_positions_keep_their_scores(samples):
    for name, count in [("1-19", 19), ("20-39", 20), ("40-59", 20)]:
        path = samples / f"obf/fforum-{name}.obf"
        games = pg.load(path)
        assert len(games) == count
        assert formats.dumps(games, "obf").split() == path.read_text().split()


@pytest.mark.parametrize("name", ["hard-20", "hard-30"])
def test_positions_with_a_score_for_every_move(samples, name):
    path = samples / f"obf/{name}.obf"
    expected = path.read_text().replace("--:-127;", "").split()
    assert formats.dumps(pg.load(path), "obf").split() == expected


def test_xot_lines_are_legal_and_distinct(samples):
    games = pg.load(samples / "xot/xot-large.txt")
    assert len({tuple(game.moves) for game in games}) == len(games) == 10_784
    assert {(game.board.game, game.board.ply) for game in games} == {("othello", 8)}


def test_psq_files_give_their_expected_answers(samples):
    with (samples / "psq/expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) == len(list(samples.glob("psq/*/*.psq"))) == 45
    for row in rows:
        path = samples / "psq" / row["file"]
        [game], [nameless] = pg.load(path), formats.loads(path.read_bytes())
        board = game.board
        assert all_of(nameless) == all_of(game)
        assert board.rule == row["rule"].replace("unstated", "freestyle")
        assert (board.size, game.result) == (int(row["size"]), WINNERS[row["winner"]])
        assert board.ply == int(row["move_lines"]) - (row["board_ending"] == "occupied")
        run = len(board.winning_line())
        assert {"five": run == 5, "overline": run > 5}.get(row["board_ending"], run == 0)
        assert all_of(formats.loads(formats.dumps(game, "psq"))[0]) == all_of(game)


@pytest.mark.parametrize(
    ("league", "folder", "size"),
    [("freestyle", "Freestyle1", 20), ("standard", "Standard1", 15), ("renju", "Renju", 15)],
)
def test_gomocup_games_start_with_their_listed_openings(samples, league, folder, size):
    listed = pg.load(
        samples / f"gomocup-openings/2021_openings_{league}.txt", size=size, rule=league
    )
    assert len(listed) == 12
    for path in (samples / "psq" / folder).iterdir():
        opening, [game] = listed[int(path.name.split("_")[0])], pg.load(path)
        assert game.board.rewound(opening.board.ply) == opening.board


@pytest.mark.filterwarnings("error", "ignore:.* cannot hold the size")
@pytest.mark.parametrize(
    "name", ["offset_freestyle_20x20", "pos_freestyle_20x20", "piskvork_openings"]
)
def test_opening_lists_give_a_game_a_line(samples, name):
    path = samples / f"gomocup-openings/{name}.txt"
    written = formats.dumps(pg.load(path, size=20), "pos" if "pos" in name else "offsets")
    assert written.replace(" ", "").split() == path.read_text().replace(" ", "").split()


def test_sgf_dialects(samples):
    [wipeout] = pg.load(samples / "sgf-othello/quarry-wipeout.sgf")
    assert (wipeout.board.counts(), wipeout.result) == ((0, 59), -1)
    for name, plies, start in [
        ("gm1-gb2312", 16, "h8i9i7"),
        ("gm1-gowrite", 2, "h8i8"),
        ("gm1-wrong-charset", 3, "h8i8g7"),
        ("gm5-zjrenju", 10, "h8i9i7"),
    ]:
        [game] = pg.load(samples / f"sgf-gomoku/{name}.sgf")
        assert (game.board.size, game.board.ply, names(game)[: len(start)]) == (15, plies, start)
    games = pg.load(samples / "sgf-gomoku/gm4-match-2018.sgf")
    assert [game.board.rule for game in games] == ["renju"] * 5
    assert [game.result for game in games[:2]] == [0, -1]
    assert (games[1].headers["Black"], games[1].headers["Termination"]) == (
        "Qi Guan",
        "resignation",
    )
    assert "成都棋院" in games[0].comments[0]
    assert list(map(all_of, formats.loads(formats.dumps(games, "sgf")))) == list(map(all_of, games))


def test_rif_joins_its_tables(samples):
    won, drawn = pg.load(samples / "rif/synthetic.rif")
    assert play_of(won)[2] == pg.gomoku.Board.from_moves("h8h9h10a1i9a2j8a3k7b1l6", rule="renju")
    assert (won.result, won.headers["Black"], won.headers["Event"]) == (
        1,
        "First Player",
        "Cup & Plate",
    )
    assert (drawn.result, drawn.moves, drawn.comments) == (0, [], {0: "no moves recorded"})
