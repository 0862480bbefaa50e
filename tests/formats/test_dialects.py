"""What other programs write, and what a bad file says."""

import pytest

import plyground as pg
from plyground import formats, gomoku, othello
from support.platforms import deep_json
from support.records import FIVE, MUST_PASS, RIF, WIPEOUT, WITH_PASS, names, specimens

START = "8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- *"
#: Black's last move makes two threes.
DOUBLE_THREE = "h8a1i8a3j9a5j10a7j8"


def one(text, **options):
    [game] = formats.loads(text, **options)
    return game


def psq(moves, tail="", slot=0):
    board = gomoku.Board()
    points = [board.parse_move(name) for name in moves.split()]
    lines = "".join(f"{point % 15 + 1},{point // 15 + 1},250\n" for point in points)
    return f"Piskvorky 15x15, 11:11, {slot}\n{lines}{tail}"


@pytest.mark.parametrize("word", ["", "pa", "PS", " pass ", "@@@@"])
def test_passes_in_transcripts_and_pgn(word):
    expected = othello.Board.from_moves(WITH_PASS).moves
    text = WITH_PASS[:-2] + word + WITH_PASS[-2:]
    assert one(text).moves == one(f'[Event "x"]\n{text}').moves == expected


@pytest.mark.parametrize("word", ["", ";B[]", ";B[tt]", ";B[PA]", ";B[pass]"])
def test_passes_in_sgf(word):
    board = othello.Board.from_moves(WITH_PASS)
    nodes = "".join(f";{'BW'[i % 2]}[{board.move_name(m)}]" for i, m in enumerate(board.moves[:-2]))
    assert one(f"(;GM[2]{nodes}{word};W[cc])").moves == board.moves


def test_a_set_up_position_may_start_a_transcript():
    for text in (f"{MUST_PASS};g5", f"{MUST_PASS.replace(' ', '').lower()} pa g5"):
        game = one(text)
        assert (game.board.rewound().to_string(), names(game)) == (MUST_PASS, "passg5")


def test_ggf_as_servers_write_it():
    head = f"(;GM[othello]DT[947375357]TY[s8k]KB[B3/2/27]KM[1.5]RE[-12.50:t]BO[{START}]"
    first, second = formats.loads(f"2 {head}B[f5/1.0/1:02.5]W[D6/-2];)(;GM[Othello]RE[-127.000];)")
    assert (names(first), first.times, first.result) == ("f5d6", {0: 62.5}, -1)
    assert first.headers["Date"] == "2000-01-08 23:49:17 UTC"
    assert (first.headers["Termination"], first.headers["Margin"]) == ("time", "-12.5")
    assert second.result is None


def test_edax_pgn_and_sgf():
    pgn = one(
        '[Result "0-1"] [FEN "8/8/8/3pP3/3Pp3/8/8/8 b - - 0 1"]\n\n'
        "1. f5! {good\nmove} 1... d6 $1 (1... f6 {or (this} (1... f4)) ; solid\n2. c3 0-1"
    )
    assert (names(pgn), pgn.result, pgn.comments) == ("f5d6c3", -1, {1: "good\nmove", 2: "solid"})
    sgf = one("(;GM[2]FF[4]SZ[8]AB[e4][d5]AW[d4][e5]PL[B]B[f5];W[d6];B[c3];)")
    assert sgf.board == pgn.board == othello.Board.from_moves("f5d6c3")


def test_pgn_games_need_no_blank_line_or_moves():
    games = formats.loads('[Black "a"]\n[Black "b"]\n1. F5 D6\n3. C3 20-44\n[Black "c"]\n1. F5')
    assert [(g.headers["Black"], g.board.ply, g.result) for g in games] == [
        ("a", 0, None),
        ("b", 3, -1),
        ("c", 1, None),
    ]


def test_sgf_main_line_set_up_and_clocks():
    game = one(
        "(;GaMe[4]SZ[20:20]RU[1]TM[60]AB[aa:ab]AW[ss]C[a\\]b\\\nc]"
        "(;C[first]W[tt]WL[58.5](;B[bb];W[cc]WL[50])(;B[dd]))(;W[ee]))"
    )
    assert (game.board.size, game.board.rule, game.moves) == (20, "standard", [399, 21, 42])
    assert game.board.rewound().cells[:2, 0].tolist() == [1, 1]
    assert (game.comments, game.times) == ({0: "a]bc", 1: "first"}, {0: 1.5, 2: 8.5})


@pytest.mark.parametrize(
    ("text", "result", "ending"),
    [
        ("B+1", 1, None),
        ("W+Resign", -1, "resignation"),
        ("b+t", 1, "time"),
        ("W+F", -1, "forfeit"),
        ("White wins", -1, None),
        ("黑胜", 1, None),
        ("Draw", 0, None),
        ("0", 0, None),
        ("Void", None, None),
    ],
)
def test_sgf_results(text, result, ending):
    game = one(f"(;GM[4]RE[{text}];B[hh];W[];B[tt])")
    assert (game.result, game.headers.get("Termination"), game.moves) == (result, ending, [112])


@pytest.mark.filterwarnings("ignore:.* is not used for it")
def test_options_apply_only_where_the_file_is_silent():
    options = {"size": 20, "rule": "standard"}
    assert one("(;GM[4];B[hh])", **options).board.rules == options | {"connect": 5}
    assert (
        one("(;GM[4]SZ[15]RU[RIF];B[hh])", **options).board.rules == gomoku.Board(15, "renju").rules
    )
    assert one("d3e5", **options).board.rules == one("0,0", **options).board.rules
    assert one("f5d6", format="pos").board.game == "gomoku"
    assert one(WIPEOUT, **options).board.game == "othello"


def test_psq_endings(tmp_path):
    def ending(text):
        game = one(text)
        return game.board.ply, game.result, game.headers.get("Termination")

    for engine in "12":
        assert ending(psq("h8 i9 j8", f"a\nb\n-1\n{engine},Renju")) == (3, 1, "forfeit")
    assert ending(psq("h8 i9 h8", "a\nb\n-1\n1,Renju")) == (2, -1, "forfeit: h8 is taken")
    assert ending(psq("h8 i9", "a\nb\n-1\n0,Renju")) == (2, 0, None)
    assert ending(psq("h8 i9", "a\nb\n15")) == (2, None, "time")
    assert one(psq("h8", "a\nb\n0", slot=1)).headers == {"White": "a", "Black": "b"}
    assert one("Piskvorky 15x15, 0:0, 0\n1,2\n3,4\n").moves == [15, 47]
    (tmp_path / "3_4_5_2.psq").write_text(psq("h8", "a\nb\n-1"))
    assert pg.load(tmp_path / "3_4_5_2.psq")[0].result == -1


def test_rif_tables_may_come_before_or_after_the_games():
    players = RIF[RIF.index("<players>") : RIF.index("<tournaments>")]
    for text in (RIF, RIF.replace(players, "").replace("</database>", players + "</database>")):
        lost, drawn = formats.loads(text)
        assert (names(lost), lost.result, lost.board.rule) == ("h8i9j8", -1, "renju")
        assert (lost.headers["Black"], lost.headers["Event"]) == ("Zoë Åberg", "Rock & Roll")
        assert (names(drawn), drawn.result, drawn.board.rule) == ("h8h9", 0, "standard")


def test_a_last_forbidden_move_is_the_foul_that_lost():
    game = formats.loads(RIF.replace("h8 i9 j8", DOUBLE_THREE))[0]
    assert (game.board.ply, game.result) == (8, -1)
    assert game.headers["Termination"] == "forfeit: j8 is forbidden"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f5d6\nf5d6a1\n", r"game 2 \(line 2\): move 3: a1 is illegal"),
        ("f5d6z9", "game 1.*move 3"),
        ("f5d6c", "move 3"),
        ("x5d6c3d3c4\nf5d6", "game 1.*move 1"),
        ("f5pad6", "move 2.*only when it has no move"),
        ("f5d6\nf5 and so on to f6 e6", "game 2"),
        ("a1a2a3", "move 1.*pos"),
        ("h8i9h8", "move 3.*taken"),
        ("h8t20", "move 2.*give the size"),
        (FIVE + "b1", "move 10.*game is over$"),
        ("h8a1i8a3j8a5l8a7m8a9k8b1", "move 12.*under standard or caro: give the rule"),
        ("0,0, 9,9", "move 2.*give the size"),
        ("f5d6oopsydaisy\nf5f6", "game 1.*move 3"),
        ("f5d6%c3", "move 3"),
        ("0,0, x\n0,0", "game 1.*move 2"),
        ("about 0,1, 1,0, 0,3\n0,0", "game 1.*move 1"),
        ("0,0\n#DIV/0!,1, 1,0", "game 2.*move 1"),
        ("0,0, ,1, ,2", "move 2"),
        ("0,0, (1),2", "move 2"),
        (psq("h8", "3,,4"), "move 2"),
        ("0,0, 1", "move 2.*not an x,y offset"),
        (MUST_PASS[1:] + ";", "64 cells|side to move"),
        (MUST_PASS + "; A1:+2;", "not a legal move"),
        ("(;GM[Othello]TY[12];)", "cannot play Othello on 12x12"),
        ("(;GM[Othello]TY[8]BO[4 ---- -O*- -*O- ---- *];)", "16 cells, but the size is given as 8"),
        ("(;GM[Othello]BO[6 ---- -O*- -*O- ---- *];)", "16 cells, but the size is given as 6"),
        (f"(;GM[Othello]TY[8a]BO[{START}];)", "cannot play anti-Othello"),
        ("(;GM[Othello]TY[88];)", "octagon"),
        ("(;GM[Amazons]TY[10];)", "cannot play the game 'Amazons'"),
        ("(;GM[Othello]B[f5]B[d6];)", "move 2: Black moves out of turn"),
        ("(;GM[Othello]B[f5//soon];)", "move 1: 'soon' is not a time"),
        ("(;GM[2]SZ[7])", "cannot play Othello on 7x7"),
        ("(;GM[3])", "cannot play the game"),
        ("(;GM[1]SZ[19]KM[6.5];B[pd])", "cannot play Go"),
        ("(;GM[4]SZ[15:17])", "not square"),
        ("(;GM[4];B[hh];W[];B[ii])", "move 2.*with a pass"),
        ("(;GM[4];B[hh];AW[aa])", "set up after the first move"),
        ("(;GM[4];B[hh];W[zz])", "move 2.*not on a board"),
        ("(;GM[4];B[hh]", "cut short"),
        ("(;GM[4];B[hh]);W[ii])", "outside any game"),
        ("(;GM[4];B[hh] oops)", "expected KEY"),
        ("(;GM[4]RE[maybe])", "not a result"),
        ('[Result "1-0"]\n1. f5 0-1', "in its tag"),
        ('[Event "x"]\n1. f5 {d6', "never closed"),
        ('[Event "x"]\n1. f5 d6 2. Nf3', "move 3"),
        ('[Event "x\n1. f5', "not a tag"),
        (psq("h8 h8"), "move 2.*taken"),
        (psq("h8", "0,3,0"), "move 2.*counts from 1"),
        (psq("h8", "3,x,0\n4,4,0"), "move 2"),
        (psq("h8", "3,"), "move 2"),
        ("Piskvorky 15x20, 0:0, 0", "not square"),
        (RIF.replace("h8 i9 j8", DOUBLE_THREE + " a9"), "move 9"),
        (RIF.replace('bresult="0"', 'bresult="2"'), "bresult"),
        (RIF[:-20], "not valid XML"),
        ('<!DOCTYPE database [<!ENTITY a "h8">]><database>&a;</database>', "never expanded"),
        ('<!DOCTYPE database SYSTEM "x.dtd"><database>&a;</database>', "never expanded"),
        ("Dear diary, nothing happened.", "no games found"),
        (b"\x1f\x8b\x08\x00", "compressed"),
        ("(;GM[4]" + "(" * 2000, "nesting is over the limit"),
        ('[Event "x"]\n' + "(" * 2000, "nesting is over the limit"),
        ("<database>" + "<a>" * 2000, "nesting is over the limit"),
        pytest.param('{"games": ' + "[" * 100_000, "JSON", marks=deep_json),
        ("f5" * 2**22, "a line is over the limit"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_bad_file_names_its_place_and_cause(tmp_path, text, cause):
    (tmp_path / "bad").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(pg.ParseError, match=f"bad: .*({cause})"):
        pg.load(tmp_path / "bad")


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("f5d6\n", "f5a1\n"),
        ("h8i9\n", "h8h8\n"),
        ("0,0, 1,1\n", "0,0, x\n"),
        ("(;GM[4];B[hh];W[ii])\n", "(;GM[4];B[hh];W[hh])\n"),
        ("(;GM[4];B[hh];W[ii])\n", "(;GM[4];B[hh]\n"),
        ("(;GM[4];B[hh];W[ii])\n", "(;GM[4];B[h\n"),
        ("(;GM[Othello]B[f5]W[d6];)\n", "(;GM[Othello]B[f5]W[d\n"),
        ("(;GM[Othello]B[f5]W[d6];)\n", "GM[Othello]B[f5];)\n"),
        ('[Event "x"]\n1. f5 d6 {fine}\n', '[Event "x"]\n1. f5 {d6\n'),
        ('[Event "x"]\n1. f5 d6\n', '[Event "x"]\n1. f5 (d6\n'),
    ],
)
def test_skipping_keeps_the_games_around_a_bad_one(good, bad):
    with pytest.warns(UserWarning, match="game 2 .*left out") as caught:
        games = formats.loads(good + bad + good, errors="skip")
    assert [game.board.ply for game in games] == [2, 2]
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("format", ["json", "rif"])
def test_skipping_keeps_the_games_before_a_cut(format):
    with pytest.warns(UserWarning, match="left out"):
        assert formats.loads(specimens()[format][:-40], errors="skip")


def test_an_empty_file_has_no_games():
    assert formats.loads("") == formats.loads(b"\n# none yet\n") == []


@pytest.mark.parametrize(
    "options",
    [{"format": "doc"}, {"errors": "ignore"}, {"rule": "go"}, {"size": 99}, {"encoding": "hex"}],
)
def test_a_bad_option_is_refused_before_the_file_is_opened(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        formats.iter_games("absent.txt", **options)
