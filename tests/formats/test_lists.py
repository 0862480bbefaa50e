"""The grammar of typed lists: names, headers, games over several lines, and doubts."""

import random
import textwrap
import warnings
from pathlib import Path

import pytest

import plyground as pg
from plyground import formats, gomoku, othello
from support.records import MUST_PASS, WIPEOUT, WITH_PASS, names, played

pytestmark = pytest.mark.filterwarnings("error")

CASES = Path(__file__).parents[1] / "fixtures" / "cases"


def column(moves):
    return "\n".join(moves.split()) + "\n"


def read(text, **options):
    return [(names(game), game.headers) for game in formats.loads(text, **options)]


@pytest.mark.parametrize(
    "line",
    [
        "Tiger: f5d6c3",
        "Tiger:f5d6c3",
        "Tiger = f5 d6 c3",
        "Tiger, f5d6c3",
        "Tiger\tf5d6c3",
        "Tiger - f5d6c3",
        "Tiger f5d6c3",
        "f5d6c3 Tiger",
        "f5d6c3, Tiger",
        "f5d6c3 (Tiger)",
        '"Tiger","f5d6c3"',
        "7. Tiger: 1. f5 d6 2. c3",
        "Tiger:\nf5d6c3",
        "Tiger\nf5d6c3",
        "Name: Tiger\nMoves: f5d6c3",
        "Tiger\uff1a\uff46\uff15\u3000\uff24\uff16\u3001\uff43\uff13",
    ],
)
def test_a_name_may_stand_on_either_side(line):
    assert read(f"{line}\n{line}") == [("f5d6c3", {"Name": "Tiger"})] * 2


@pytest.mark.parametrize(
    ("text", "games"),
    [
        (
            "Huayue: h8 h9 i9\nPuyue: h8 i9 i7\nh8 h9 h10",
            [("h8h9i9", {"Name": "Huayue"}), ("h8i9i7", {"Name": "Puyue"}), ("h8h9h10", {})],
        ),
        ("D1: h8 h9\n花月: h8 i9", [("h8h9", {"Name": "D1"}), ("h8i9", {"Name": "花月"})]),
        ("Star: 0,0, 1,1", [("h8i7", {"Name": "Star"})]),
        (f"Hard: {MUST_PASS}; +2;", [("", {"Scores": "+2", "Name": "Hard"})]),
        (
            f"Game 1\n{column('h8 i9 j10')}Game 2\n{column('h8 g8 f6')}",
            [("h8i9j10", {"Name": "Game 1"}), ("h8g8f6", {"Name": "Game 2"})],
        ),
        (
            "Black: Ann\nMoves: f5d6\nSite: Oslo\nBlack: Cy\nMoves: f5f6\n\nSite: Rome",
            [("f5d6", {"Black": "Ann", "Site": "Oslo"}), ("f5f6", {"Black": "Cy", "Site": "Rome"})],
        ),
    ],
)
def test_names_and_headers_go_to_their_games(text, games):
    assert read(text) == games


@pytest.mark.parametrize("ending", [" 0-1", " White wins", "\n0-1", "\nResult: 0-1", " W+R Ann"])
def test_a_result_ends_a_game(ending):
    assert [game.result for game in formats.loads(f"h8 i9{ending}\nh8 h9")] == [-1, None]


@pytest.mark.parametrize(
    ("text", "games"),
    [
        (f"{column('h8 i9 j10 h9 g9')}\n{column('g7 g8 f6 e5 h6')}", "h8i9j10h9g9 g7g8f6e5h6"),
        (column("h8 i9 j10"), "h8i9j10"),
        (column("f5 d6 c4"), "f5d6c4"),
        (column("f5 d3 c4 e6"), "f5 d3 c4 e6"),
        (f"{column('f5 d6 c3')}\n{column('d3 c4')}\n{column('f5 f6')}", "f5d6c3d3c4 f5f6"),
        (column("h8 a1 i8 a2 j8 a3 k8 a4 l8 h8 h9"), "h8a1i8a2j8a3k8a4l8 h8h9"),
        ("Black,White\nh8,i9\nj10,h9\ng9,i7", "h8i9j10h9g9i7"),
        ("No.\tBlack\tWhite\n1\th8\ti9\n2\tj10\th9\n3\tg9", "h8i9j10h9g9"),
        ("f5 d6\nc3 d3\nc4", "f5d6c3d3c4"),
        ("e6 f6\nf5 d6\nc3", "e6f6f5d6c3"),
        ("1. d3\n2. c5\n1. e6\n2. f6", "d3c5 e6f6"),
        ("Black: f5\nWhite: d6\nBlack: c3", "f5d6c3"),
        ("1. B h8\n2. W i9\n3. B j10", "h8i9j10"),
        ("1. h8 i9 2. j10\nh9 3. g9\ni7", "h8i9j10h9g9i7"),
        ("h8 a1 i8 a2 j8\na3 k8 a4 l8", "h8a1i8a2j8a3k8a4l8"),
        ("h8h9\nh8i9\ng7f6", "h8h9 h8i9 g7f6"),
        (column("h8 h8 i9 j10"), "h8 h8i9j10"),
        ("a1b2\nh8a3i8a4j8a5k8a6l8", "a1b2 h8a3i8a4j8a5k8a6l8"),
        ("['f5', 'd6']\n- f5f6\n* f5f4", "f5d6 f5f6 f5f4"),
    ],
)
def test_a_game_may_take_several_lines(text, games):
    assert list(map(names, formats.loads(text))) == games.split()


@pytest.mark.parametrize("width", [80, 79, 72, 33])
@pytest.mark.parametrize("gap", ["", " "])
@pytest.mark.parametrize("board", [othello.Board(), gomoku.Board()], ids=["othello", "gomoku"])
def test_wrapped_games_are_joined(board, gap, width):
    games = [played(board, 999, seed) for seed in range(20)]
    lines = (gap.join(map(board.move_name, game.moves)).replace("pass", "") for game in games)
    text = "\n".join(textwrap.fill(line, width) for line in lines)
    assert [game.moves for game in formats.loads(text)] == [game.moves for game in games]


def test_a_column_may_spell_out_a_pass():
    board = othello.Board.from_moves(WITH_PASS)
    [game] = formats.loads("\n".join(map(board.move_name, board.moves)))
    assert game.moves == board.moves


def test_an_unfinished_game_wrapped_at_eighty_columns_is_one():
    game = played(gomoku.Board(), 45)
    assert [g.moves for g in formats.loads(textwrap.fill(names(game), 80))] == [game.moves]


@pytest.mark.parametrize(
    ("board", "format"), [(othello.Board(), "transcript"), (gomoku.Board(), "pos")]
)
def test_saved_lists_are_never_joined(board, format):
    chance = random.Random(format)
    for seed in range(300):
        plies = chance.choices([0, 1, 2, 3, 4, 8, 20, 999], k=chance.randint(2, 6))
        games = [played(board, count, f"{seed} {at}") for at, count in enumerate(plies)]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* but may be one")
            back = formats.loads(formats.dumps(games, format), format=format)
        assert [game.moves for game in back] == [game.moves for game in games]


def test_a_doubt_is_refused_and_each_way_out_works():
    text = "h8 i9\nj10 h9\ng9 i7"
    with pytest.raises(pg.ParseError, match=r'lines 1 to 3 may be one game or 3.*layout="lines"'):
        formats.loads(text)
    assert len(read(text, layout="lines")) == 3
    assert read(f"{text}\n\n{text}", layout="paragraphs") == [("h8i9j10h9g9i7", {})] * 2


@pytest.mark.parametrize(
    "text", ["h8 i9 j10 h9\ng9 i7 k7", "h8i9j10\ng9i7k7\nl8m9a1\nb2", "0,0\n1,1\n2,2"]
)
def test_lines_that_could_be_one_game_are_reported(text):
    with pytest.warns(UserWarning, match='layout="paragraphs"'):
        assert len(read(text)) > 1
    assert len(read(text, layout="paragraphs")) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (column("h8 i9 j10 h8 g9"), "line 4 cannot follow"),
        (column("f5 d6 c3 a1 c4"), "game 1 .line 1.: move 4: a1"),
        ("Black White\nh8 i9\nh8 j10", "move 3.*taken"),
        ("1. h8 i9\n2. j10 h9\n4. g9 i7", "numbers skip to 4"),
        ("f5 d6 cc3", "move 3"),
        ("Tiger: f5 d6 oops c3 d3 c4 f4", "move 3"),
        ("Tiger: f5 d6 oops c3", "move 3"),
        ("h8 h9 (h10) i9", "move 3"),
        ("f5d6c3 Tiger, or c5", "move 4"),
    ],
)
def test_a_slip_is_an_error_and_never_a_name(text, cause):
    with pytest.raises(pg.ParseError, match=cause):
        formats.loads(text)


def reported(load):
    with pytest.warns(UserWarning, match="not used|unused") as said:
        games = load()
    assert {warning.filename for warning in said} == {__file__}
    return [(names(game), game.headers) for game in games], [str(w.message) for w in said]


def test_a_shared_game_reports_its_other_lines():
    games, (first, last) = reported(lambda: pg.load(CASES / "labelled_share.txt"))
    assert games == [("f5d6c3d3c4", {"Date": "2020-01-01"})]
    assert "line 1: 'Saved by some app'" in first
    assert "line 6: 'Ann (B) 6:3 (W) Bo'" in last


def test_a_list_of_openings_reports_its_count():
    games, [said] = reported(lambda: pg.load(CASES / "named_openings.txt"))
    assert games == [("f5d6c3", {"Name": "First Line"}), ("f5f6e6f4", {"Name": "Second Line"})]
    assert "line 1: '2'" in said


@pytest.mark.parametrize("line", ["My games", "Replies to f5d6c3", "F5 openings", "Room A1 or B2"])
def test_a_title_or_a_footer_is_reported(line):
    games, [said] = reported(lambda: formats.loads(f"{line}\nf5d6\nf5f6"))
    assert (games, said.startswith(f"line 1: {line!r}")) == ([("f5d6", {}), ("f5f6", {})], True)
    assert reported(lambda: formats.loads("f5d6\nand so on"))[1][0].startswith("line 2")


def test_a_score_sheet_reports_its_notes():
    games, [said] = reported(lambda: formats.loads("Black,White,Note\nh8,i9,sharp\n\nj10,h9,\ng9"))
    assert (games, said[:15]) == ([("h8i9j10h9g9", {})], "line 2: 'sharp'")


def test_many_unused_lines_are_counted():
    _, said = reported(lambda: formats.loads("f5d6\n" + "words\n" * 500))
    assert (len(said), said[-1][:27]) == (11, "there are 500 unused lines,")


def test_scores_that_look_like_cells_are_no_second_position():
    board = played(othello.Board(), 30, seed=2).board
    scores = "".join(f" {board.move_name(move).upper()}:-2;" for move in board.legal_moves() * 2)
    assert formats.loads(f"{board.to_string()};{scores}")[0].board.to_string() == board.to_string()


def test_full_width_letters_read_as_plain_ones():
    [game] = pg.load(CASES / "fullwidth.txt")
    typed = (CASES / "fullwidth.txt").read_text("utf-8")
    assert game.board == othello.Board.from_moves("f5f6e6f4") == othello.Board.from_moves(typed)
    assert othello.Board().parse_move(typed[:2]) == game.moves[0]
    assert formats.loads(f'[Event "x"]\n\uff11\uff0e{typed}')[0].board == game.board
    assert formats.loads(f"id,moves\n1,{typed}")[0].board == game.board


@pytest.mark.parametrize(
    ("text", "hint", "option"),
    [
        ("a1a2a3", "give the format", {"format": "pos"}),
        ("c2b2", "give size=6", {"size": 6}),
        ("h8t20", "give the size", {"size": 20}),
        ("h8a1i8a3j8a5l8a7m8a9k8b1", "give the rule", {"rule": "standard"}),
    ],
)
def test_a_hint_reads_the_file(text, hint, option):
    with pytest.raises(pg.ParseError, match=hint):
        formats.loads(text)
    assert read(text, **option) == [(text, {})]


@pytest.mark.parametrize(
    "text",
    [
        (CASES / "first_move_implied.gam").read_text(),
        "a5" + WIPEOUT[2:],
        "e3f3f4d3c2",
        "h8z99",
        "(;GM[Othello]B[a1];)",
        "(;GM[4]SZ[15];B[tt];W[ss])",
        "(;GM[4]RU[freestyle];B[ch];W[aa];B[dh];W[ac];B[eh];W[ae];B[gh];W[ag];B[hh];W[ai];B[fh];W[oo])",
    ],
)
def test_no_hint_is_given_that_would_misread_it(text):
    with pytest.raises(pg.ParseError) as error:
        formats.loads(text)
    assert "give" not in str(error.value)


@pytest.mark.parametrize("score", ["+18", "-4", "0"])
def test_a_positions_own_score_is_the_movers_and_is_kept(score):
    position = MUST_PASS[:-1] + "O"
    [game] = formats.loads(f"{position}; {score};")
    assert game.result is None
    assert formats.dumps(game, "obf") == f"{position}; {int(score):+};\n"
