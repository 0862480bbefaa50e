"""Games for the tests of file formats."""

import random
import warnings

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.formats._catalogue import CATALOGUE

#: Black must pass before the last move.
WITH_PASS = "e6f6c4c5c6d6g7f4g4g6e7h8h6g5g8f8c3"
#: Black wins 13-0 with the rest of the board empty.
WIPEOUT = "e6f4e3f6g5d6e7f5c5"
#: Black must pass at once.
MUST_PASS = "OOOXXXXOOOOOOOOOOOOOOXOXOOOOXOXXOOOOXX-XOOOOOXX-OOXXXOXXOOOOOOOO X"
#: Black makes five in a row.
FIVE = "h8a1i8a2j8a3k8a4l8"
AWKWARD = 'a]b[c\\ "d" {e} (;B[aa]) <f> & é 祁 %#;'


def played(board, plies, seed=0):
    """A game of random moves, with times in whole milliseconds."""
    game, chance = pg.Game.from_board(board), random.Random(seed)
    while game.board.ply < plies and not game.is_over():
        game.push(chance.choice(game.board.legal_moves()), seconds=chance.randint(1, 9999) / 1000)
    return game


def annotated(board, plies, seed=0):
    game = played(board, plies, seed)
    game.headers.update(Black="Zoë Åberg", White=AWKWARD, Event="Cup", Date="2021")
    game.comments.update({0: 'Before\n[Event "x"]\n\n% all', game.board.ply: AWKWARD})
    return game


def names(game):
    return "".join(map(game.board.move_name, game.moves))


def play_of(game):
    """The rules, the start and the moves."""
    return game.board.rewound(), game.moves, game.board


def all_of(game):
    seed = getattr(game.board, "seed", None)
    return type(game), play_of(game), seed, game.result, game.headers, game.times, game.comments


def every_kind():
    """Games that between them use all that a game can hold."""
    balls = lines.Board(3, show_cells=True)
    stones = gomoku.Board.from_moves("h8i9h9", rule="renju")
    starts = [
        othello.Board(),
        othello.Board("parallel", pg.WHITE),
        othello.Board.from_string(MUST_PASS),
        gomoku.Board(20, "caro"),
        gomoku.Board(4, connect=3, first=pg.WHITE),
        gomoku.Board.from_array(stones.cells, pg.WHITE, "renju"),
        lines.Board(2**64 - 1, scoring="klines"),
        balls,
        balls.reseeded(8),
        lines.Board.from_array(balls.cells, (7, 7, 1), 5, score=40),
        played(lines.Board(1), 999).board.reseeded(4),
    ]
    games = [annotated(start, plies) for start in starts for plies in (0, 7, 999)]
    for game in games[1::3]:
        if not game.is_over():
            game.resign(reason="forfeit: it [crashed]")
    return games


RIF = """<?xml version="1.0" encoding="UTF-8"?>
<database version="1.0">
<rules><rule id="1" name="Taraguchi-10"/><rule id="4" name="Gomoku - Swap 2"/></rules>
<players><player id="7" name="Zoë" surname="Åberg"/>
<player id="8" name="Li" surname="Na"/></players>
<tournaments><tournament id="2" name="Rock &amp; Roll" start="2021-03-04" rule="1"/></tournaments>
<games>
<game id="1" tournament="2" rule="1" black="7" white="8" bresult="0"><move>h8 i9 j8</move></game>
<game id="2" tournament="2" rule="4" black="8" white="7" bresult="0.5">
<move>h8
h9</move><info>Short</info></game>
</games>
</database>
"""


#: After h8 the library has i8 h7, with a comment, and then g9.
BINARY = {
    "lib": b"\xffRenLib\xff\3\4" + b"\xff" * 10 + b"\0\0\x78\0\x79\x80\x88\x48a\x08b\0\x67\x40",
    "renlib-pos": bytes([4, 112, 127, 113, 0]),
}
READ_ONLY = {
    "rif": RIF,
    "gam": "+f5-d6+c3-d3: +04 10\n+e6-f4+e3-f6+g5-d6+e7-f5+c5: +64 10\n",
    "sav": "15\n15\n4\n7 7\n6 7\n6 6\n0 14\n",
    "rec": "ann.exe\nbo.exe\n9,9,120\n9,10,250\n0,19,30\n0\n",
    "bdt": "Cup,2001=[Ann,Bo,+,889887,?,R,sharp]\n,=[,,,88F1,,,]\n",
    "contest": "{[C5][甲][乙][后手胜][2020.01.01 14:00 沈阳][Cup];B(H,8)MARK[1];W(J,10)}\n",
}


def specimens():
    """A small file in each text format, by the format's name."""
    discs = [annotated(othello.Board(), 60, seed) for seed in (1, 2)]
    stones = [annotated(gomoku.Board(), 21, seed) for seed in (1, 2)]
    games = {
        "json": [discs[0], stones[0], annotated(lines.Board(), 5)],
        "sgf": [discs[0], stones[0]],
        "pos": stones,
        "offsets": stones,
        "psq": stones[:1],
        "csv": [discs[0], stones[0]],
    }
    written = {name for name, entry in CATALOGUE.items() if entry.write}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* cannot hold the")
        texts = {name: pg.formats.dumps(games.get(name, discs), name) for name in sorted(written)}
    texts["obf"] += f"{othello.Board().to_string()}; F5:+0; D3:-2;\n"
    return {name: text.replace("\r\n", "\n") for name, text in texts.items()} | READ_ONLY
