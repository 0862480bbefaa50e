"""Lists of games as people type them: transcripts, OBF, pos notation and Gomocup's offsets."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from plyground import _core, gomoku, othello
from plyground._base.game import Game
from plyground._core import IllegalMoveError, ParseError
from plyground._support.text import quoted
from plyground.formats import _list_grammar, _list_layout, _replay, _results
from plyground.formats._list_grammar import GAME_KINDS, POINT, Kind, Line
from plyground.formats._replay import CONVINCING_MOVES, legal_moves
from plyground.formats._source import Entry, Source, refusal

_FLAGS = re.IGNORECASE
_CELLS = re.compile(r"[-.XO*BW\s]++", _FLAGS)
#: The mover's score, after a move or for the position itself.
_SCORE = re.compile(
    r"\s*+(?:(pass|@@@@|[a-z][0-9]++|pa|ps)\s*+:\s*+)?([+-]?[0-9]{1,3})\s*+", _FLAGS
)
#: What Edax writes in a list's unused places.
_NO_SCORE = re.compile(r"--:-127(?=;|$)")
_OFFSET = re.compile(r"[+-]?[0-9]{1,3}(?![0-9])")
_OTHELLO_CENTRE = {"d4", "e4", "d5", "e5"}


def read(notation: str, source: Source) -> Iterator[Entry]:
    """`notation` is "transcript", which OBF shares, "pos" or "offsets"."""
    kinds = GAME_KINDS if notation == "offsets" else (Kind.MOVES, Kind.POSITION)
    lines = _list_layout.game_lines(source, kinds)
    if source.options.layout == "lines":
        records = _list_layout.by_lines(lines)
    elif source.options.layout == "paragraphs":
        records = _list_layout.by_paragraphs(lines)
    elif notation == "offsets":
        records = _list_layout.of_offsets(lines, source)
    elif notation == "pos":
        records = _list_layout.of_gomoku(lines, source)
    else:
        first = list(itertools.islice(lines, 1))
        start = _othello_start(source.size, first[0].moves if first else "")
        records = _list_layout.of_othello(itertools.chain(first, lines), start, source)
    for held, doubt in records:
        build = functools.partial(game, notation, source, held)
        yield refusal(held[0].number, doubt) if doubt else (held[0].number, build)


def game(
    notation: str, source: Source, lines: Sequence[Line], start: _core.Board | None = None
) -> Game[Any]:
    """The game on these lines. `start` stands in for the caller's size and rule."""
    moves = lines[0].moves if len(lines) == 1 else " ".join(line.moves for line in lines)
    if lines[0].kind is Kind.POSITION and notation == "transcript":
        made = _set_up_game(moves)
    elif notation == "transcript":
        made = _played(start or _othello_start(source.size, moves), moves)
    elif notation == "pos":
        made = _played(start or source.gomoku_board(), moves)
    else:
        made = _offsets_game(start or source.gomoku_board(), moves)
    for line in lines:
        made.headers.update(line.headers)
    result = lines[-1].result
    if not result and _list_grammar.is_result(made.headers.get("Result", "")):
        result = made.headers.pop("Result")
    if result:
        _results.record(made, _results.parse_outcome(result, _results.squares(made.board)))
    return made


def _othello_start(size: int | None, moves: str) -> othello.Board:
    """Moves alone state no size, so it is the caller's if they are more legal there than on 8x8."""
    usual = othello.Board()
    if size == usual.size or size not in othello.SIZES:
        return usual
    points, given = POINT.findall(moves)[:CONVINCING_MOVES], othello.Board(size=size)
    return given if legal_moves(given, points) >= legal_moves(usual, points) else usual


def notation_of(lines: Sequence[Line], source: Source) -> str:
    """Every line has a vote, so that a mistake in one does not turn Othello into Gomoku."""
    expects_gomoku = source.rule is not None or source.size not in (None, 8)
    moves = [line.points for line in lines if line.kind is Kind.MOVES]
    start = _othello_start(None if source.rule else source.size, "".join(moves[0] if moves else ""))
    opening = list(itertools.islice(itertools.chain(*moves), CONVINCING_MOVES))
    if legal_moves(start, opening) == CONVINCING_MOVES:
        return "transcript"
    if start.size != 8 and len(opening) > 1 and all(legal_moves(start, m) == len(m) for m in moves):
        return "transcript"
    votes = {
        "transcript": sum(line.kind is Kind.POSITION for line in lines),
        "pos": 0,
        "offsets": sum(line.kind is Kind.OFFSETS for line in lines),
    }
    doubtful = 0
    for points in filter(None, moves):
        legal = legal_moves(start, points[:CONVINCING_MOVES])
        outside = sum(not re.fullmatch("[a-h][1-8]", point) for point in points)
        is_outside = outside > len(points) / 4 or (outside > 1 and not legal)
        if legal >= (CONVINCING_MOVES if expects_gomoku else min(2, len(points))):
            votes["transcript"] += 1
        elif expects_gomoku or points[0] == "h8" or is_outside:
            votes["pos"] += 1
        else:
            doubtful += 1  # It could be Gomoku in a corner, or mistyped Othello.
    # A column's later moves are no first moves, so they say nothing.
    is_column = all(len(points) <= 2 for points in moves)
    if is_column and legal_moves(start, opening) >= 2 and not expects_gomoku:
        return "transcript"
    votes["transcript"] += 0 if is_column else doubtful // 4
    if not any(votes.values()):
        return "pos" if expects_gomoku else "transcript"
    return max(votes, key=votes.__getitem__)


def _played(board: _core.Board, moves: str) -> Game[Any]:
    made = Game.from_board(board)
    try:
        made.board.push_moves(_list_layout.without_numbers(moves))
    except IllegalMoveError as error:
        is_first = str(error).startswith("move 1:") and board == othello.Board()
        advice = _first_move_advice(POINT.findall(moves.lower())) if is_first else ""
        raise ParseError(f"{error}{advice}") from None
    return made


def _first_move_advice(points: list[str]) -> str:
    """What else a transcript may be that fails at once. Only a reading that works is offered."""

    def fits(board: _core.Board, moves: list[str] = points) -> bool:
        return legal_moves(board, moves) == len(moves)

    usual = othello.Board()
    if len(points) < 2:
        return ""
    for size in othello.SIZES:
        if fits(othello.Board(size=size)):
            return f" (it is legal on {size}x{size}: give size={size})"
    for first in map(usual.move_name, usual.legal_moves()):
        if fits(usual, [first, *points]):
            return f" (it is legal after {first}, so its first move seems to be left out)"
    is_othello = (
        fits(othello.Board("mirrored"))
        or _replay.is_slip_in_othello(points)
        or (len(points) > 2 * CONVINCING_MOVES and not _OTHELLO_CENTRE.intersection(points))
    )
    if not is_othello and fits(gomoku.Board()):
        return ' (if this is Gomoku, give the format "pos")'
    return ""


def _set_up_game(text: str) -> Game[Any]:
    # The position ends at its 65th symbol, since "b4" after it could pass for a cell.
    position = re.match(r"(?:\s*+[^\s;,]){0,64}+[\s,]*+[^\s;]?", text)
    assert position is not None
    rest = text[position.end() :]
    if _CELLS.fullmatch(rest.partition(";")[0].strip()):
        position = re.match("[^;]*", text) or position
        rest = text[position.end() :]
    board = othello.Board.from_string(position[0].replace(",", " "))
    fields = [field for field in re.split("[;,]", _NO_SCORE.sub("", rest)) if field.strip()]
    if not fields or not (_SCORE.fullmatch(fields[0]) or _is_scored_move(fields[0])):
        moves, result = _list_grammar.without_result(rest)
        made = _played(board, moves)
        _results.record(made, _results.parse_outcome(result, _results.squares(board)))
        return made
    scores = []
    for field in fields:
        scored = _SCORE.fullmatch(field)
        if not scored or (scored[1] and not board.is_legal(scored[1])):
            raise ParseError(f"{quoted(field.strip())} is not a legal move with its score")
        scores.append(f"{f'{scored[1].upper()}:' if scored[1] else ''}{int(scored[2]):+}")
    made = Game.from_board(board)
    made.headers["Scores"] = "; ".join(scores)
    return made


def _is_scored_move(field: str) -> bool:
    return bool((found := _SCORE.match(field)) and found[1])


def _offsets_game(start: _core.Board, line: str) -> Game[Any]:
    replay = _replay.Replay(start)
    size = replay.board.size
    line = re.sub(r"(?<![0-9])[0-9]++[.:]\s|^[0-9]++\)", " ", line)
    # An empty field is kept, to be refused: without it every later x would become a y.
    line = re.sub(r"(?:^|(?<=,))\s*+(?=,)", "?", line.rstrip(",; \t"))
    line = re.sub(r"\(\s*+([-+]?[0-9]++[,;\s]++[-+]?[0-9]++)\s*+\)", r" \1 ", line)
    fields = re.finditer(r"[^,;\s]+", re.sub(r"([+-])\s++", r"\1", line))
    for x in fields:
        y = next(fields, None)
        if not (y and _OFFSET.fullmatch(x[0]) and _OFFSET.fullmatch(y[0])):
            raise replay.error(f"{quoted(x[0] + (f',{y[0]}' if y else ''))} is not an x,y offset")
        point = int(y[0]) + size // 2, int(x[0]) + size // 2
        if not 0 <= min(point) <= max(point) < size:
            raise replay.error(f"{x[0]},{y[0]} is not on this board of {size}x{size}")
        replay.play(point)
    return replay.game


def write_transcript(game: Game[Any]) -> str:
    board, moves = game.board, game.moves
    start = "" if _replay.is_usual_start(board) else f"{board.rewound().to_string()};"
    names = "".join(board.move_name(move) for move in moves if move != board.pass_move)
    # No later move implies a last pass, so that one is spelled out.
    return (start + names + ("pa" if moves[-1:] == [board.pass_move] else "") or "*") + "\n"


def write_obf(game: Game[Any]) -> str:
    scores = "" if game.moves else str(game.headers.get("Scores", ""))
    fields = [field.strip() for field in scores.split(";") if _SCORE.fullmatch(field)]
    return "; ".join([game.board.to_string(), *map(_replay.one_line, fields)]) + ";\n"


def write_pos(game: Game[Any]) -> str:
    _replay.require_usual_start(game)
    names = "".join(map(game.board.move_name, game.moves))
    # Unmarked, several games of one move would read as one game typed in a column.
    return f"{names}\n" if len(game.moves) > 1 else f"{names} *\n".lstrip()


def write_offsets(game: Game[Any]) -> str:
    _replay.require_usual_start(game)
    if not game.moves:
        raise ValueError("it cannot hold a game without moves")
    size = game.board.size
    pairs = (f"{move % size - size // 2},{move // size - size // 2}" for move in game.moves)
    return ", ".join(pairs) + "\n"
