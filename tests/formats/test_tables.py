"""CSV and TSV, and columns of transcripts."""

import csv
import io
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import plyground as pg
from plyground import formats, gomoku, othello
from support.records import AWKWARD, FIVE, MUST_PASS, WIPEOUT, names, play_of, played

pytestmark = pytest.mark.filterwarnings("error")

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
ROWS = [["Nr", "Züge", "Spieler"], ["1", "f5 d6, c3", "Ann; Bo"], ["2", WIPEOUT, "Cy\nDi"]]
GAMES = [("f5d6c3", {"Nr": "1", "Spieler": "Ann; Bo"}), (WIPEOUT, {"Nr": "2", "Spieler": "Cy\nDi"})]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def read(text, **options):
    return [(names(game), game.headers) for game in formats.loads(text, **options)]


def test_a_table_like_kaggles():
    games = pg.load(CASES / "winner_column.csv")
    assert [game.board.counts() for game in games] == [(35, 29), (26, 38)]
    assert games[1].headers == {"game_id": "102", "winner": "-1"}


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_any_delimiter_title_and_empty_rows(delimiter, quoting):
    dialect = {"delimiter": delimiter, "quoting": quoting}
    assert read(table([ROWS[0], [], ROWS[1], [""] * 3, ROWS[0], ROWS[2]], **dialect)) == GAMES
    framed = table([["Club games, spring", "", ""], [], *ROWS, ["Total", "", "2"]], **dialect)
    with pytest.warns(UserWarning, match="is not used") as said:
        assert read(framed) == GAMES
    assert [str(warning.message)[:7] for warning in said] == ["line 1:", "line 7:"]


@pytest.mark.parametrize(
    ("text", "games"),
    [
        (",moves\n0,f5d6", [("f5d6", {"Column 1": "0"})]),
        ("#,x,x,moves\n1,a,b,f5d6", [("f5d6", {"#": "1", "x": "a", "x 3": "b"})]),
        ("7,Ann,f5d6", [("f5d6", {"Column 1": "7", "Column 2": "Ann"})]),
        ("room,line\nA1,h8 i9", [("h8i9", {"room": "A1"})]),
        ("opening,all\nf5d6,f5d6c3", [("f5d6c3", {"opening": "f5d6"})]),
        ("pv,moves\nf5f6,f5d6c3", [("f5d6c3", {"pv": "f5f6"})]),
        ('id;line\n1;"0,0, 1,1"', [("h8i7", {"id": "1"})]),
        ("note,moves\n(;B[aa]),f5d6", [("f5d6", {"note": "(;B[aa])"})]),
        ("sep=;\nid;moves\n1;f5d6", [("f5d6", {"id": "1"})]),
        ("moves\nf5d6\nf5f6", [("f5d6", {}), ("f5f6", {})]),
    ],
)
def test_the_moves_are_found_by_their_content(text, games):
    assert read(text) == games


def test_two_columns_of_moves_need_a_choice():
    text = "ours,theirs\nf5d6,f5f6"
    with pytest.raises(pg.ParseError, match=r"'ours' and 'theirs' .*column="):
        formats.loads(text)
    assert read(text, column="Theirs") == read(text, column=1) == [("f5f6", {"ours": "f5d6"})]
    with pytest.raises(pg.ParseError, match="no column 'mine'"):
        formats.loads(text, column="mine")
    with pytest.warns(UserWarning, match="column is not used"):
        formats.loads("(;GM[4];B[hh])", column="moves")


def test_a_row_may_give_gomokus_size_and_rule():
    [game] = formats.loads("board_size,rule,moves\n20,Standard,k11 t20")
    assert game.board == gomoku.Board.from_moves("k11 t20", 20, "standard")


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("winner", "1", "-1"),
        ("Winner", "Black", "white"),
        ("winner", "Ann", "Bo"),
        ("winner", "1.0", "0"),
        ("result", "1-0", "0-1"),
        ("Ergebnis", "13-0", "12-1"),
        ("score", "64-0", "0-64"),
        ("final_score", "+64", "12"),
        ("black_score", "13", "14"),
        ("White discs", "0", "3"),
    ],
)
def test_a_result_that_contradicts_the_replay_is_reported(name, right, wrong):
    text = f"black,white,{name},moves\nAnn,Bo,{{}},{WIPEOUT}"
    assert formats.loads(text.format(right))[0].result == 1
    with pytest.warns(UserWarning, match=f"line 2: {name} is '{wrong}', but the replay .* 13-0"):
        [game] = formats.loads(text.format(wrong))
    assert (game.result, game.headers[name]) == (1, wrong)


def test_an_unfinished_game_takes_its_result_from_the_table():
    games = formats.loads("winner,moves\nwhite,h8i9\n0,h8i9\ndraw,h8i9\n,h8i9")
    assert [game.result for game in games] == [-1, None, 0, None]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,f5a1", "game 2 .line 3.: move 2"),
        ("2,f5,d6", "3 cells, but the header has 2"),
        ('2,"f5d6', "quotes are amiss"),
    ],
)
def test_a_bad_row_is_named_and_can_be_skipped(row, cause):
    text = f"id,moves\n1,f5d6\n{row}\n"
    with pytest.raises(pg.ParseError, match=cause):
        formats.loads(text)
    with pytest.warns(UserWarning, match="left out"):
        assert len(formats.loads(text, errors="skip")) == 1


@pytest.mark.parametrize("extension", ["csv", "tsv"])
def test_a_saved_table_reads_back(tmp_path, extension):
    starts = [othello.Board(), othello.Board(size=6), othello.Board.from_string(MUST_PASS)]
    starts += [gomoku.Board(), gomoku.Board(20, "caro"), othello.Board(size=10)]
    games = [played(start, plies) for plies in (0, 1, 5, 999) for start in starts]
    games[0].headers.update(Black=AWKWARD, Moves="60", Variant="x")
    games[7].headers["Late"] = "a\tb\nc"
    games[12].resign()
    games[18].result, games[18].headers["Komi"] = -games[18].result, "64"
    games[21].result, games[21].headers["Termination"] = -games[21].result, "time"
    pg.save(games, tmp_path / f"games.{extension}")
    back = pg.load(tmp_path / f"games.{extension}")
    assert [(play_of(g), g.result) for g in back] == [(play_of(g), g.result) for g in games]
    for game, again in zip(games, back, strict=True):
        again.headers.pop("Winner", None)
        assert again.headers == game.headers
    assert formats.loads(formats.dumps([], extension), format=extension) == []


def test_written_cells_stay_text():
    texts = ["=1+1", "+SUM(A1)", "-2", "@x", " =x", "'=x", "007", "1-0", "10-22", "1e5", "9" * 17]
    game = gomoku.Game(board=gomoku.Board.from_moves(FIVE))
    game.headers = {f"={number}": text for number, text in enumerate(texts)} | {"a": "'t Hooft"}
    header, row = csv.reader(io.StringIO(formats.dumps(game, "csv")))
    assert row == [FIVE, "gomoku 15x15 freestyle", "black", *(f"'{t}" for t in texts), "'t Hooft"]
    assert header[3] == "'=0"
    assert formats.loads(formats.dumps(game, "csv"))[0].headers == game.headers | {
        "Winner": "black"
    }
    game.headers["a"] = "李"
    assert formats.dumps(game, "csv").startswith("\ufeff")


@pytest.mark.parametrize("kind", [list, iter, np.array, pa.array, lambda x: pa.chunked_array([x])])
def test_a_column_of_transcripts_becomes_games_and_a_dataset(kind):
    games = formats.loads(kind(["f5d6", "1. F5 F6\n2. E6", WIPEOUT]))
    assert list(map(names, games)) == ["f5d6", "f5f6e6", WIPEOUT]
    assert len(pg.Dataset.from_games(games)) == 2 + 3 + 9


def test_each_string_is_one_game_of_any_format():
    assert [game.board.ply for game in formats.loads(["h8 i9", "j10 h9", "g9"])] == [2, 2, 1]
    assert formats.loads(["(;GM[4]PB[Ann];B[hh])"])[0].headers == {"Black": "Ann"}
    assert formats.loads([]) == []


@pytest.mark.parametrize("bad", [None, float("nan"), "", "f5a1", "none played"])
def test_a_bad_item_is_named_by_its_number(bad):
    with pytest.raises(pg.ParseError, match=r"^game 2: "):
        formats.loads(["f5d6", bad])


def test_a_whole_table_is_not_a_column():
    with pytest.raises(TypeError, match="column of moves"):
        formats.loads(pa.table({"moves": ["f5d6"]}))


def test_a_column_called_moves_that_holds_none_is_not_an_empty_table():
    with pytest.raises(pg.ParseError, match="no column of the table holds moves"):
        formats.loads("Player,Moves\nAnn,60\nBo,58", format="csv")
