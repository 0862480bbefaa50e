"""Writing games to files and to text."""

import collections
import contextlib
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._core import Board
from plyground._support import checks, files
from plyground._support.text import counted
from plyground.formats import _catalogue, _wthor
from plyground.formats._catalogue import Format
from plyground.othello._game import require_standard_size

Games: TypeAlias = Iterable[Game[Any] | Board] | Game[Any] | Board


def save(
    games: Games, path: files.StrPath, *, format: str | None = None, dialect: str | None = None
) -> None:
    """Writes games to a file, whole or not at all.

    Args:
        games: Games or boards, in a list or any other iterable, or just one.
        path: The file. WTHOR's name files are written, or added to, in the same folder.
        format: One of `FORMATS`. By default the extension tells. Only "json" holds everything.
        dialect: "edax" writes Othello's "sgf" and "pgn" as Edax reads them.

    Raises:
        ValueError: The format cannot hold the rules, the start or the moves of one of the games.
    """
    remaining, path = _each(games), files.local(path)
    first = list(itertools.islice(remaining, 1))
    chosen = _for_path(Path(path), first) if format is None else _catalogue.named(format)
    chosen = _catalogue.in_dialect(chosen, dialect)
    remaining = itertools.chain(first, remaining)
    if chosen.name == "wthor":
        writer = _wthor.Writer(Path(path))
        for number, game in enumerate(_reporting_losses(remaining, chosen), 1):
            with _holding(chosen, number, game):
                writer.add(game)
        writer.finish()
        return
    pieces = _pieces(remaining, chosen)
    with files.replacing(path) as file:
        file.writelines(piece.encode(errors="replace") for piece in pieces)


def dumps(games: Games, format: str = "json", *, dialect: str | None = None) -> str:
    """The text that `save` would write, in any format but the binary "wthor"."""
    chosen = _catalogue.in_dialect(_catalogue.named(format), dialect)
    return "".join(_pieces(_each(games), chosen))


def _each(games: Games) -> Iterator[Game[Any]]:
    if isinstance(games, str | bytes | Path):
        raise TypeError(f"games must be games or boards, not {type(games).__name__}")
    for game in [games] if isinstance(games, Game | Board) else games:
        if not isinstance(game, Game | Board):
            raise TypeError(f"games must be games or boards, not {type(game).__name__}")
        board = game.board if isinstance(game, Game) else game
        if not describe(board).is_native:
            raise ValueError(
                f"{board.game} is written in Python, and no file format holds its rules: pickle "
                "its games, or store their moves"
            )
        yield game if isinstance(game, Game) else Game.from_board(game)


def _reporting_losses(games: Iterator[Game[Any]], format: Format) -> Iterator[Game[Any]]:
    """The games, and after them a warning for what the format cannot hold of their records."""
    lost: collections.Counter[str] = collections.Counter()
    strays = 0
    for game in games:
        board = game.board
        if "comments" not in format.records and game.comments:
            lost["comments"] += 1
        if "results" not in format.records and game.result != game._board_result():
            lost["recorded result"] += 1
        if not format.states_rules and board.rules != describe(board).new_board().rules:
            lost["size or rule"] += 1
        strays += any(ply not in range(board.ply + 1) for ply in game.comments) or any(
            index not in range(board.ply) for index in game.times
        )
        yield game
    for what, count in lost.items():
        some = counted(count, "game")
        checks.warn(f"{format.name} cannot hold the {what} of {some}; json holds everything")
    if strays:
        checks.warn(
            f"comments or times that belong to no move are left out of {counted(strays, 'game')}"
        )


def _for_path(path: Path, first: list[Game[Any]]) -> Format:
    candidates = _catalogue.with_extension(path.suffix)
    if not candidates:
        writable = [entry for entry in _catalogue.CATALOGUE.values() if entry.games]
        known = dict.fromkeys(extension for entry in writable for extension in entry.extensions)
        raise ValueError(f"{path}: give a format, or end the name with one of {' '.join(known)}")
    fitting = (entry for entry in candidates if first and first[0].board.game in entry.games)
    return next(fitting, candidates[0])


def _pieces(games: Iterator[Game[Any]], format: Format) -> Iterator[str]:
    framed = _framed(games, format)
    return framed if format.assemble is None else format.assemble(framed)


def _framed(games: Iterator[Game[Any]], format: Format) -> Iterator[str]:
    if format.write is None:
        why = "is binary: use save" if format.games else "can be read but not written"
        raise ValueError(f"{format.name} {why}")
    opening, separator, closing = format.frame
    yield opening
    rules = None
    for number, game in enumerate(_reporting_losses(games, format), 1):
        with _holding(format, number, game):
            rules = rules or game.board.rules
            if not format.states_rules and game.board.rules != rules:
                raise ValueError("its size or rule differs from the first game's")
            if number > 1 and not format.holds_many:
                raise ValueError("it holds one game to a file")
            text = format.write(game)
        yield text if number == 1 else separator + text
    if rules is None and not format.holds_many:
        raise ValueError(f"{format.name} needs one game, and there is none")
    yield closing


@contextlib.contextmanager
def _holding(format: Format, number: int, game: Game[Any]) -> Iterator[None]:
    """Names the game in any complaint that the format cannot hold it."""
    try:
        if game.board.game not in format.games:
            raise ValueError(f"it holds {' and '.join(format.games)}, not {game.board.game}")
        if game.board.game == "othello" and not format.states_size:
            require_standard_size(game.board, "it", ", which ggf, sgf and csv can state")
        yield
    except ValueError as error:
        advice = "" if format.name == "json" else "; json holds any game"
        raise ValueError(f"game {number} does not fit {format.name}: {error}{advice}") from None
