"""Damaged and outsized files: only ParseError, in bounded time and memory."""

import contextlib
import random
import tracemalloc
import warnings

import pytest

import plyground as pg
from plyground import formats, othello
from plyground.formats._catalogue import CATALOGUE
from support.records import BINARY, all_of, play_of, played, specimens

PIECES = [
    *(bytes([byte]) for byte in b'()[]{};:,.\\"<>&/-+*#%\n\r\t 09aXO\0\xff\xe9'),
    *"pass|9999999999999999999999|1e999|nan|null|true|-1|[]|{}|²|٣|İ|K|\u2028|\\ud800|1-0|1. |tt"
    "|AB[aa:oo]|AE[dd]|PL[W]|SZ[0]|XC[9]|RU[renju]|RE[W+F]|BL[1]|TM[9]|CA[utf-16]|[%emt x]"
    "|Game 2|Black,White|Moves: |Ann: |\uff46\uff15|=[|{[C5]|+d3|B(H,8)|'="
    '|[FEN "8/8 w"]|<game>|</move>'.encode().split(b"|"),
]


def damaged(content, chance):
    for _ in range(chance.choice([1, 1, 2, 5])):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 0, 1, 1, 2, 9, 99, len(content)])
        copied = content[chance.randrange(len(content) + 1) :][: chance.randrange(40)]
        piece = chance.choice([b"", copied, chance.randbytes(1), *chance.sample(PIECES, 3)])
        content = content[:start] + piece + content[end:]
    return content


@pytest.mark.parametrize("rounds", [150, pytest.param(6_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("format", formats.FORMATS)
def test_damage_gives_games_or_a_parse_error(tmp_path, format, rounds):
    if format == "wthor":
        pg.save([played(othello.Board(), 99, seed) for seed in range(3)], tmp_path / "a.wtb")
        clean = (tmp_path / "a.wtb").read_bytes()
    else:
        clean = BINARY.get(format) or specimens()[format].encode()
    chance, loaded = random.Random(f"{format} {rounds}"), 0
    warnings.simplefilter("ignore", UserWarning)
    for _ in range(rounds):
        content, errors = damaged(clean, chance), chance.choice(["raise", "skip"])
        given = chance.choice([format, None])
        try:
            games = formats.loads(content, format=given, errors=errors)
        except pg.ParseError:
            continue
        # Whatever was accepted can be written, and reads back the same.
        loaded += len(games)
        assert list(map(all_of, formats.loads(formats.dumps(games)))) == list(map(all_of, games))
        # Damage can make a file detect as another format, whose games this one need not hold.
        if (
            given in ("sgf", "ggf", "pgn", "psq")
            and games
            and games[0].board.game in CATALOGUE[given].games
        ):
            [back] = formats.loads(formats.dumps(games[0], format), format=format)
            assert (play_of(back), back.result) == (play_of(games[0]), games[0].result), content
    assert loaded


STARTS = ["", "f5", "0,0", "(;GM[4]", "(;GM[4]C[", '[Event "', '[A "b"]\n', '[A "b"]\n{']
STARTS += [
    "Tiger: f5",
    "h8\ni9",
    "id,moves\n1,f5d6\n",
    "+d3-c3",
    "{[C5]",
    ",=[,,,88,",
    "15\n15\n1\n",
]
STARTS += ["Piskvorky 15x15, 0:0, 0\n", "<database>", formats.dumps([])[:-4] + "{"]
RUNS = [" ", "\n", "(", "(;", "[", "]", "{}", "\\", '"', "1", "1 ", "-", "a", ";", "C[a]", "[%emt "]


@pytest.mark.slow
@pytest.mark.parametrize("start", STARTS)
@pytest.mark.timeout(120)
def test_long_runs_take_linear_time(start):
    """Quadratic work on any one of these would outlast the timeout."""
    for run in RUNS:
        with contextlib.suppress(pg.ParseError):
            assert len(formats.loads(start + run * (200_000 // len(run)) + "x)}")) <= 1


@pytest.mark.parametrize("format", ["json", "ggf", "sgf", "pgn", "transcript", "csv", "rif"])
def test_streaming_does_not_hold_the_file(tmp_path, format):
    game = pg.Game.from_board(othello.Board.from_moves("f5"))
    game.headers["Event"] = filler = "x" * 20_000
    count, path = 600, tmp_path / "archive"
    if format == "rif":
        path.write_text(f"<database>{f'<game><info>{filler}</info></game>' * count}</database>")
    elif format == "transcript":
        path.write_text(f"f5 # {filler}\n" * count)
    else:
        pg.save([game] * count, path, format=format)
    tracemalloc.start()
    try:
        assert sum(1 for _ in formats.iter_games(path)) == count
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 3
    finally:
        tracemalloc.stop()
