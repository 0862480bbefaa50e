"""What we write is read by NBoard, NTest and Edax, and what they write is read by us."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plyground as pg
from plyground import formats, gomoku, othello
from support.edax import needs_edax, resaved
from support.records import AWKWARD, MUST_PASS, WITH_PASS, annotated, names, played

FIXTURES = Path(__file__).parents[1] / "fixtures" / "other-programs"

DECIMAL = r"[+-]?\d+(\.\d+)?"
DURATION = r"\d+(:\d+){0,2}"
#: The tags that all three programs take, and the values that they read as meant.
GGF_VALUES = {
    "GM": "Othello",
    **dict.fromkeys(["PC", "DT", "PB", "PW", "CO"], ".*"),
    **dict.fromkeys(["RB", "RW"], DECIMAL),
    **dict.fromkeys(["TI", "TB", "TW"], rf"{DURATION}(/({DURATION})?){{0,2}}"),
    "TY": r"(s8|8[bw]?)(r\d+)?",
    "RE": rf"\?|{DECIMAL}(:[rt])?",
    "BO": r"8( [-*O]{8}){8} [*O]",
    **dict.fromkeys("BW", rf"([A-H][1-8]|PA)(/{DECIMAL}|/({DECIMAL})?/{DECIMAL})?"),
}


def as_others_read(game):
    """The tags of the game's GGF, for a reader that knows no escapes and no tags of ours."""
    text = formats.dumps(game, "ggf")
    assert (text[:2], text.index(";)"), text.count("\n")) == ("(;", len(text) - 3, 1)
    *tags, rest = text[2:-3].split("]")
    pairs = [tuple(tag.split("[")) for tag in tags]
    assert not rest
    for key, value in pairs:
        assert re.fullmatch(GGF_VALUES[key], value), (key, value)
        assert len(value.encode()) <= 255
    return pairs


def one(text, **options):
    [game] = formats.loads(text, **options)
    return game


def record_of(game):
    headers = {name: text for name, text in game.headers.items() if name not in ("Margin", "Score")}
    return game.board.rewound(), game.moves, game.result, headers, game.times, game.comments


def short(**headers):
    game = pg.Game.from_board(othello.Board.from_moves("f5d6"))
    game.headers.update(headers)
    return game


def assert_whole(game, format="ggf", **options):
    assert record_of(one(formats.dumps(game, format, **options))) == record_of(game)


@pytest.mark.parametrize(
    ("name", "value", "key", "shown"),
    [
        ("Event", "Cup", "CO", "#Event=Cup"),
        ("Round", "3", "CO", "#Round=3"),
        ("TheoreticalScore", "34-30", "CO", "#TheoreticalScore=34-30"),
        ("Black", "Ann [NL]", "PB", "Ann (NL)"),
        ("Black", "C:\\", "PB", "C:\\"),
        ("Black", "\\\\host", "PB", "\\\\host"),
        ("Black", "Ann ;)", "PB", "Ann ,)"),
        ("Black", "Ann\nBo", "PB", "Ann Bo"),
        ("Black", "é" * 600, "PB", "é" * 127),
        ("BlackRating", "2196.37", "RB", "2196.37"),
        ("BlackRating", "?", "RB", None),
        ("WhiteRating", "3 dan", "RW", None),
        ("WhiteRating", "2e3", "RW", None),
        ("TimeControl", "05:00//02:00", "TI", "05:00//02:00"),
        ("TimeControl", "300+2", "TI", "300/2"),
        ("TimeControl", "600.0", "TI", "600"),
        ("TimeControl", "0.1", "TI", None),
        ("BlackTimeControl", "-", "TB", None),
        ("Type", "s8r20", "TY", "s8r20"),
        ("Type", "8kr20", "TY", "8r20"),
        ("Type", "8r", "TY", "8"),
        ("Type", "blitz", "TY", "8"),
        ("Komi", "-3.133", "KM", None),
        ("BlackKomiBid", "B3/2/27", "KB", None),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_ggf_header_is_written_as_others_read_it_and_comes_back_whole(name, value, key, shown):
    game = short(**{name: value})
    assert dict(as_others_read(game)).get(key) == shown
    assert_whole(game)


@pytest.mark.parametrize(
    ("ending", "shown"),
    [("resignation", ":r"), ("time", ":t"), ("agreement", ""), ("forfeit: it [crashed]", "")],
)
def test_ggf_uses_only_the_ending_codes_that_others_know(ending, shown):
    game = short()
    game.resign(reason=ending)
    assert dict(as_others_read(game))["RE"] == f"-64.000{shown}"
    assert_whole(game)


@pytest.mark.parametrize(("seconds", "shown"), [(3.2e-05, "0.000032"), (1e16, f"1{'0' * 16}")])
def test_a_ggf_time_has_no_exponent(seconds, shown):
    game = short()
    game.times[0] = seconds
    assert dict(as_others_read(game))["B"] == f"F5//{shown}"
    assert_whole(game)


PIECES = st.sampled_from(
    [*"[]\\();#+=%\n é祁x", "PW[", "%5D", "[%eval 1]", "[%eval 1e5]", "y" * 250]
)
TEXTS = st.lists(PIECES, min_size=1, max_size=8).map("".join)


@given(TEXTS, TEXTS, TEXTS, TEXTS, TEXTS)
def test_any_text_is_safe_in_ggf_and_comes_back_whole(name, header, value, before, after):
    game = short(Black=name, **{header: value})
    game.comments.update({0: before, 1: after, 2: after})
    as_others_read(game)
    assert_whole(game)


def test_ggf_evaluations_are_kept():
    game = one("(;GM[Othello]B[F5/-1.50/2.5]CO[Usual]W[D6/2,25]B[C3//1];)")
    assert game.comments == {1: "[%eval -1.50]\nUsual", 2: "[%eval 2.25]"}
    for format in ("ggf", "json", "pgn", "sgf"):
        moves = as_others_read(one(formats.dumps(game, format)))[-4:]
        assert moves == [("B", "F5/-1.50/2.5"), ("CO", "Usual"), ("W", "D6/2.25"), ("B", "C3//1")]


@pytest.mark.parametrize(
    "name", ["C:\\", "C:\\\\", "\\\\host\\share", "a\\b", "Ann [NL]", "a[b", "(x\\"]
)
def test_ggf_from_other_programs_has_no_escapes(name):
    text = f"(;GM[Othello]PB[{name}]PW[x]B[f5]CO[{name}];)\n"
    for game in formats.loads(text + "1 " + text):
        assert (game.headers, game.comments) == ({"Black": name, "White": "x"}, {1: name})


def test_ggf_of_the_first_release_opens_whole():
    first, second = pg.load(FIXTURES / "escapes-0.1.0.ggf")
    shared = {"Event": "Cup", "Round": "3", "BlackRating": "?", "TimeControl": "0.1"}
    shared |= {"Termination": "forfeit: it crashed", "Margin": "-64"}
    assert first.headers == shared | {"Black": "Ann [NL]", "White": "C:\\"}
    assert second.headers == shared | {"Black": "\\\\host\\share", "White": "Bo"}
    assert first.comments == {0: "two\nlines", 1: "(;GM[Othello]B[f5];)\nand \\]PW[x]"}
    assert (names(first), first.times, first.result) == ("f5d6", {0: 3.2e-05}, -1)


@pytest.mark.parametrize(
    ("text", "ending"),
    [("aborted", "aborted"), ("+4.00:l", "adjourned"), ("ann left", "adjourned"), ("?", None)],
)
def test_a_ggf_game_that_was_broken_off_has_no_result(text, ending):
    game = one(f"(;GM[Othello]RE[{text}]B[f5];)")
    assert (game.result, game.headers) == (None, {"Termination": ending} if ending else {})
    assert_whole(game)


@pytest.mark.parametrize(
    ("text", "result", "ending"),
    [
        ("Black wins by five", 1, None),
        ("B+five in a row", 1, None),
        ("Black wins by row", 1, None),
        ("White won by three-three", -1, None),
        ("Black wins by ten discs", 1, None),
        ("White wins on time", -1, "time"),
        ("W+Timeout", -1, "time"),
        ("White wins by a foul", -1, "forfeit"),
        ("B+Forfeit", 1, "forfeit"),
        ("Black wins, White resigned", 1, "resignation"),
        ("White resigns", 1, "resignation"),
        ("Black lost on time", -1, "time"),
        ("Draw by agreement", 0, "agreement"),
    ],
)
def test_a_result_in_words(text, result, ending):
    game = one(f"(;GM[4]RE[{text}];B[hh])")
    assert (game.result, game.headers.get("Termination")) == (result, ending)


def test_edax_repeats_the_date_within_one_game():
    text = '[Site "edax"]\n[Date "1985.??.??"]\n[Date "1985.0.0"]\n[Black "a"]\n\n 1. f5 d6 *\n\n'
    games = formats.loads(text * 2)
    assert [(names(game), game.headers["Date"]) for game in games] == [("f5d6", "1985.??.??")] * 2


def with_pass(moves=WITH_PASS):
    game = pg.Game.from_board(othello.Board.from_moves(moves))
    game.times[16], game.comments[17] = 0.5, "Forced"
    return game


def test_edax_sgf_has_squares_by_name_and_no_pass_among_them():
    text = formats.dumps(with_pass(), "sgf", dialect="edax")
    assert "".join(re.findall(r";[BW]\[(.*?)\]", text)) == WITH_PASS
    assert_whole(with_pass(), "sgf", dialect="edax")


def test_edax_pgn_has_dashes_for_a_pass_and_no_number_before_a_last_one():
    assert "\n9. -- {" in formats.dumps(with_pass(), "pgn", dialect="edax")
    assert_whole(with_pass(), "pgn", dialect="edax")
    last = with_pass(WITH_PASS[:-2] + "pa")
    assert "\n8. g8 f8 -- {" in formats.dumps(last, "pgn", dialect="edax")
    assert_whole(last, "pgn", dialect="edax")


def test_text_that_would_derail_edax_is_changed_with_a_warning():
    game = short(Black='a "b" {c} [d]')
    game.comments[1] = "{x} " + "]" * 1000
    with pytest.warns(UserWarning, match="Edax cannot read"):
        pgn, sgf = [one(formats.dumps(game, name, dialect="edax")) for name in ("pgn", "sgf")]
    assert (pgn.headers["Black"], pgn.comments[1][:5]) == ("a 'b' (c) (d)", "(x) ]")
    assert (sgf.headers["Black"], sgf.comments[1][:5]) == (game.headers["Black"], "{x} )")


@pytest.mark.parametrize(
    ("board", "format", "cause"),
    [
        (othello.Board("parallel"), "sgf", "only from ggf"),
        (othello.Board(first=pg.WHITE), "pgn", "only from ggf"),
        (othello.Board(size=6), "sgf", "only Othello on 8x8"),
        (gomoku.Board(), "sgf", "only Othello on 8x8"),
    ],
)
def test_what_edax_would_misread_is_refused(board, format, cause):
    with pytest.raises(ValueError, match=cause):
        formats.dumps(board, format, dialect="edax")


def test_a_dialect_is_checked_and_reported_where_it_is_not_used(tmp_path):
    with pytest.raises(ValueError, match="dialect"):
        pg.save(short(), tmp_path / "a.sgf", dialect="zebra")
    with pytest.warns(UserWarning, match="dialect is not used"):
        pg.save(short(), tmp_path / "a.ggf", dialect="edax")
    command = [sys.executable, "-m", "plyground", "convert", "a.ggf", "--dialect=edax", "--to=sgf"]
    assert b";B[f5];W[d6]" in subprocess.check_output(
        [*command[:5], "-", *command[5:]], cwd=tmp_path
    )
    subprocess.run([*command[:5], "a.sgf", *command[5:]], cwd=tmp_path, check=True)
    assert ";B[f5];W[d6]" in (tmp_path / "a.sgf").read_text()


@needs_edax
@pytest.mark.filterwarnings("ignore:Edax cannot read")
@pytest.mark.parametrize("format", ["ggf", "sgf", "pgn"])
def test_edax_loads_our_games_and_we_load_its(tmp_path, format):
    games = [annotated(othello.Board(), 99, seed) for seed in range(4)] + [with_pass()]
    games[0].comments[3] = AWKWARD * 99
    if format == "ggf":
        games.append(played(othello.Board("parallel", pg.WHITE), 20))
        games.append(played(othello.Board.from_string(MUST_PASS), 9))
    for number, game in enumerate(games):
        ours = tmp_path / f"ours{number}.{format}"
        pg.save(game, ours, dialect=None if format == "ggf" else "edax")
        for suffix in ("ggf", "sgf", "pgn"):
            [back] = resaved(ours, tmp_path / f"edax{number}.{suffix}")
            assert (back.board.rewound(), back.moves) == (game.board.rewound(), game.moves)
