"""What readers and writers share: playing a record's moves, and walking over a game's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from plyground import _core, othello
from plyground._base.game import Game
from plyground._core import Color, IllegalMoveError, ParseError
from plyground._support.text import quoted
from plyground.formats import _results

#: Words that name a Gomoku rule, in the order in which they are tried. Opening rules, such as
#: Soosyrv, imply the rule that they are played under. The numbers are Gomocup's.
_RULE_WORDS = {
    "freestyle": r"free.?style|fastgame|无禁|^0$",
    "caro": r"caro|^[89]$",
    "renju": r"renju|\brif\b|soosyrv|taraguchi|yamaguchi"
    r"|tarannikov|sakata|jonsson|有禁|连珠|^[45]$",
    "standard": r"standard|swap.?2|exact|^1$",
}
_SECONDS = re.compile(
    r"(?:(?:(\d{1,6}):)?(\d{1,6}):)?((?:\d{1,20}(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?)", re.IGNORECASE
)
#: Moves that are legal Othello for this long are no Gomoku game by chance.
CONVINCING_MOVES = 6
_MAX_SECONDS = 1e100
_MAX_JOINED_COMMENT = 2**16


def rule_named(text: str) -> str | None:
    """The Gomoku rule that free text names, if any."""
    text = text.strip().lower()
    return next((rule for rule, words in _RULE_WORDS.items() if re.search(words, text)), None)


def parse_seconds(text: str) -> float:
    """Reads seconds, or minutes:seconds, or hours:minutes:seconds."""
    if found := _SECONDS.fullmatch(text.strip()):
        hours, minutes, seconds = (float(part or 0) for part in found.groups())
        if seconds < _MAX_SECONDS:
            return 3600 * hours + 60 * minutes + seconds
    raise ParseError(f"{quoted(text)} is not a time")


def legal_moves(board: _core.Board, points: Sequence[str]) -> int:
    """How many of the first points are legal in turn."""
    board = board.copy()
    for count, point in enumerate(points):
        try:
            board.push_moves(point)
        except IllegalMoveError:
            return count
    return len(points)


def is_slip_in_othello(points: Sequence[str]) -> bool:
    """Whether the moves are Othello for long enough, with another first move."""
    start, later = othello.Board(), points[1:][:CONVINCING_MOVES]
    firsts = map(start.move_name, start.legal_moves())
    return any(legal_moves(start, [first, *later]) > len(later) for first in firsts)


class Replay:
    """Plays a record's moves into a game, with errors that number them as the record does."""

    def __init__(self, board: _core.Board) -> None:
        self.game = Game.from_board(board)
        self.board: _core.Board = self.game.board
        self._count = 0
        self._pass = board.pass_move if isinstance(board, othello.Board) else None

    def error(self, cause: object) -> ParseError:
        """An error about the move that is to be played next."""
        return ParseError(f"move {self._count + 1}: {cause}")

    def play(self, move: Any, side: Color | None = None, seconds: float | None = None) -> None:
        """Plays a move, after a forced pass if the record leaves one out."""
        board = self.board
        try:
            if self._pass is not None:
                move = board.parse_move(move) if isinstance(move, str) else move
                if move == self._pass and board.is_over():
                    return  # Referees end a game with passes.
                if move != self._pass and side != board.turn and board.is_legal(self._pass):
                    board.push(self._pass)
            if side is not None and side != board.turn and not board.is_over():
                raise IllegalMoveError(f"{side.name.title()} moves out of turn")
            board.push(move)
        except IllegalMoveError as error:
            raise self.error(error) from None
        if seconds is not None:
            self.game.times[board.ply - 1] = seconds
        self._count += 1

    def play_to_end(self, moves: Sequence[Any], sides: Sequence[Color] = ()) -> None:
        """Plays a Gomoku game. A last move on a forbidden point is the foul that lost it."""
        for index, move in enumerate(moves):
            if index == len(moves) - 1 and self.lose_by(move, -Color.BLACK):
                self.game.result = -Color.BLACK
            else:
                self.play(move, sides[index] if sides else None)

    def lose_by(self, move: Any, result: int | None, *, taken_too: bool = False) -> bool:
        """Records a Gomoku game's last move as the foul that lost it, if it was one.

        It was if the mover lost, and it is on a forbidden point, or with `taken_too` on a stone.
        """
        board = self.board
        if self._pass or board.is_over() or result != -board.turn or board.is_legal(move):
            return False
        try:
            point = board.parse_move(board.move_name(move))
        except IllegalMoveError:
            return False
        is_taken = bool(board.copy().cells.flat[point])
        if is_taken and not taken_too:
            return False
        foul = f"{board.move_name(point)} is {'taken' if is_taken else 'forbidden'}"
        self.game.headers.setdefault("Termination", f"{_results.FORFEIT}: {foul}")
        return True

    def comment(self, text: str, ply: int | None = None) -> None:
        """Adds to the comment on the present position."""
        ply = self.board.ply if ply is None else ply
        if text:
            earlier = self.game.comments.get(ply)
            if earlier and len(earlier) + len(text) > _MAX_JOINED_COMMENT:
                raise self.error(
                    f"comments are over the limit of {_MAX_JOINED_COMMENT:,} characters"
                )
            self.game.comments[ply] = f"{earlier}\n{text}" if earlier else text


class Played(NamedTuple):
    """One move of a game, with what the game records about it."""

    move: int
    side: Color
    seconds: float | None
    comment: str | None


def played(game: Game[Any]) -> Iterator[Played]:
    """The moves of a game for two."""
    side = game.board.rewound().turn
    for index, move in enumerate(game.moves):
        yield Played(move, side, game.times.get(index), game.comments.get(index + 1))
        side = Color(-side)


def renamed_headers(game: Game[Any], names: Mapping[str, str]) -> dict[str, str]:
    """The headers that a format can hold, under its keys. `names` maps those keys to ours."""
    return {key: str(game.headers[name]) for key, name in names.items() if name in game.headers}


def one_line(text: object) -> str:
    return " ".join(str(text).splitlines())


def is_usual_start(board: _core.Board) -> bool:
    """Whether a game began where its moves alone would suggest."""
    return board.rewound() == type(board)(**board.rules) and board.rules.get("connect", 5) == 5


def require_usual_start(game: Game[Any]) -> None:
    if not is_usual_start(game.board):
        raise ValueError("it cannot hold a set-up position, White moving first or connect below 5")
