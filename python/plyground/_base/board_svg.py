"""Boards as SVG. Each picture brings its own background, so it reads in any theme."""

import math
from collections.abc import Iterable

from plyground import _core
from plyground._base.svg import (
    BLACK_PIECE,
    HIGHLIGHT,
    INK,
    MUTED,
    WHITE_PIECE,
    Drawing,
    Point,
    circle,
    element,
    line,
    rect,
    text,
)

CELL = 30
MARGIN = 22
PIECE_RADIUS = 0.43 * CELL
_CAPTION_SIZE = 13
BACKGROUNDS = {"othello": "#62b089", "gomoku": "#e9c891", "lines": "#e2e5e9"}
_PLAIN_BACKGROUND = "#a9c4e4"

#: The Okabe-Ito palette, made for colour-blind readers. Each ball also shows its number.
BALL_COLORS = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7")
_DARK_BALL = 5


def cell_count(board: _core.Board) -> int:
    return math.prod(board._shape)


def centre(board: _core.Board, cell: int) -> Point:
    row, column = divmod(cell, board.size)
    return MARGIN + (column + 0.5) * CELL, MARGIN + (row + 0.5) * CELL


def square(board: _core.Board, cell: int, fill: str, **style: str | float | None) -> str:
    x, y = centre(board, cell)
    return rect(x - CELL / 2, y - CELL / 2, CELL, CELL, fill, **style)


def cell_name(board: _core.Board, cell: int) -> str:
    return board.move_name((cell, cell) if board.game == "lines" else cell).partition("-")[0]


def contents(board: _core.Board) -> list[int]:
    """What is on each cell."""
    # A view of the board itself would make it keep its cells up to date from now on.
    values: list[int] = board.copy().cells.ravel().tolist()
    return values


def status(board: _core.Board) -> str:
    """Whose turn it is or how the game ended, with the discs or the score."""
    said = str(board).splitlines()[-1]
    if isinstance(board, _core.OthelloBoard):
        if board.legal_moves() == [cell_count(board)]:
            said = said.replace("to move", "must pass")
        return "{} ({}\u2013{})".format(said.partition(" (")[0], *board.counts())
    return said


def coordinates(board: _core.Board) -> list[str]:
    shapes = []
    for cell in range(board.size):
        shapes.append(text(centre(board, cell)[0], MARGIN / 2 + 1, cell_name(board, cell)[0], 11))
    for cell in range(0, cell_count(board), board.size):
        shapes.append(text(MARGIN / 2, centre(board, cell)[1], cell_name(board, cell)[1:], 11))
    return shapes


def _grid(board: _core.Board) -> str:
    # Gomoku is played on the crossings, and the other games in the squares.
    inset = CELL // 2 if board.game == "gomoku" else 0
    near, (bottom, right) = MARGIN + inset, (MARGIN + n * CELL - inset for n in board._shape)
    strokes = "".join(f"M{near} {y}H{right}" for y in range(near, bottom + 1, CELL))
    strokes += "".join(f"M{x} {near}V{bottom}" for x in range(near, right + 1, CELL))
    return element("path", d=strokes, stroke=INK, stroke_width=0.6, fill="none")


def piece_ink(board: _core.Board, piece: int) -> str:
    """A colour that shows on the piece."""
    dark = _DARK_BALL if board.game == "lines" else _core.Color.BLACK
    return WHITE_PIECE if piece == dark else BLACK_PIECE


def _piece(board: _core.Board, x: float, y: float, piece: int, radius: float) -> str:
    if board.game != "lines":
        return circle(x, y, radius, BLACK_PIECE if piece == _core.Color.BLACK else WHITE_PIECE)
    number = text(x, y, str(piece), max(10, 1.1 * radius), piece_ink(board, piece))
    return circle(x, y, radius, BALL_COLORS[piece - 1]) + number


def pieces(board: _core.Board) -> list[str]:
    placed = ((cell, piece) for cell, piece in enumerate(contents(board)) if piece)
    return [_piece(board, *centre(board, cell), piece, PIECE_RADIUS) for cell, piece in placed]


def _cross(x: float, y: float) -> str:
    strokes = f"M{x - 6:g} {y - 6:g}l12 12m0 -12l-12 12"
    return element("path", d=strokes, stroke="#a01800", stroke_width=3, class_="forbidden")


def _duel_marks(board: _core.Board) -> list[str]:
    shapes = []
    if isinstance(board, _core.GomokuBoard):
        shapes += [_cross(*centre(board, cell)) for cell in board.forbidden()]
        if run := board.winning_line():
            ends = [centre(board, min(run)), centre(board, max(run))]
            shapes.append(line(ends, HIGHLIGHT, 4, stroke_linecap="round", class_="winning"))
    placed = next((move for move in reversed(board.moves) if move < cell_count(board)), None)
    if placed is not None:
        ink = piece_ink(board, contents(board)[placed])
        shapes.append(circle(*centre(board, placed), 4.5, HIGHLIGHT, ink, class_="last"))
    return shapes


def _last_route(board: _core.LinesBoard) -> list[str]:
    if not board.ply:
        return []
    before = board.copy()
    route = [centre(board, cell) for cell in before.path(before.pop())]
    return [
        line(route, MUTED, 2, stroke_dasharray="3 3", class_="last"),
        circle(*route[0], 4, BACKGROUNDS["lines"], MUTED, stroke_width=2),
    ]


def _preview(board: _core.LinesBoard, y: float) -> list[str]:
    """The score and the next balls, which are also drawn small where they are due to land."""
    right = MARGIN + board.size * CELL
    shapes = [
        text(MARGIN, y, f"Score {board.score:,}", _CAPTION_SIZE, anchor="start"),
        text(right - 3 * MARGIN - 4, y, "next", _CAPTION_SIZE, anchor="end"),
    ]
    for place, color in enumerate(board.preview):
        shapes.append(_piece(board, right - (2.5 - place) * MARGIN, y, color, 9))
    for color, cell in zip(board.preview, board.preview_cells or (), strict=False):
        if cell is not None and not contents(board)[cell]:
            shapes.append(_piece(board, *centre(board, cell), color, 7))
    return shapes


def board_drawing(board: _core.Board, overlay: Iterable[str] = ()) -> Drawing:
    """The board with its coordinates, its last move and a line of status, under `overlay`."""
    width = board.size * CELL + 1.5 * MARGIN
    height = board._shape[0] * CELL + 2.4 * MARGIN
    footer = height - 0.7 * MARGIN
    caption = [text(width / 2, footer, status(board), _CAPTION_SIZE)]
    if isinstance(board, _core.LinesBoard):
        caption = caption if board.is_over() else _preview(board, footer)
        play = [*_last_route(board), *pieces(board)]
    else:
        play = [*pieces(board), *_duel_marks(board)]
    background = rect(0, 0, width, height, BACKGROUNDS.get(board.game, _PLAIN_BACKGROUND), rx=6)
    shapes = [background, _grid(board), *coordinates(board), *play, *caption, *overlay]
    return Drawing("".join(shapes), width, height, status(board))


def board_svg(board: _core.Board) -> str:
    """The board as an SVG picture, which notebooks show."""
    return board_drawing(board).svg()
