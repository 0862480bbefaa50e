"""Boards of cells: which cells a move touches, and their pictures as SVG."""

import math
from collections.abc import Iterable
from typing import Any

from plyground import _core
from plyground._base import svg
from plyground._base.moves import CellLike
from plyground._base.registry import describe
from plyground._base.svg import Drawing, Point

CELL = 30
MARGIN = 22
PIECE_RADIUS = 0.43 * CELL
CAPTION_SIZE = 13


def cell_count(board: _core.Board) -> int:
    return math.prod(board._shape)


def centre(board: _core.Board, cell: int) -> Point:
    row, column = divmod(cell, board.size)
    return MARGIN + (column + 0.5) * CELL, MARGIN + (row + 0.5) * CELL


def square(board: _core.Board, cell: int, fill: str, **style: str | float | None) -> str:
    x, y = centre(board, cell)
    return svg.rect(x - CELL / 2, y - CELL / 2, CELL, CELL, fill, **style)


def contents(board: _core.Board) -> list[int]:
    """What is on each cell."""
    # A view of the board itself would make it keep its cells up to date from now on.
    values: list[int] = board.copy().cells.ravel().tolist()
    return values


def _cross(x: float, y: float) -> str:
    strokes = f"M{x - 6:g} {y - 6:g}l12 12m0 -12l-12 12"
    return svg.element("path", d=strokes, stroke="#a01800", stroke_width=3, class_="forbidden")


class Grid:
    """A game's cells. By default a move places a black or a white piece on the cell of its number.

    Each picture brings its own background, so it reads in any theme.
    """

    background = "#a9c4e4"
    #: Whether pieces stand on the crossings of the lines, not between them.
    on_crossings = False
    #: Whether a move takes a piece from one cell to another, as `source * cells + target`.
    moves_pieces = False
    #: Whether a piece shows a number, which leaves no room for another.
    numbers_pieces = False
    piece_name = "piece"

    def board_for(self, shape: tuple[int, ...]) -> _core.Board | None:
        """A board to lend its coordinates to an array of this shape, if the game has one."""
        return None

    def cell_name(self, board: _core.Board, cell: CellLike) -> str:
        return board.move_name((cell, cell) if self.moves_pieces else cell).partition("-")[0]

    def parse_cell(self, board: _core.Board, cell: CellLike) -> int:
        if self.moves_pieces:
            return board.parse_move(board.move_name((cell, cell))) % cell_count(board)
        return board.parse_move(board.move_name(cell))

    def cells_of(self, board: _core.Board, move: int) -> tuple[int, ...]:
        """The cells that a player chooses to make a move, in order."""
        return divmod(move, cell_count(board)) if self.moves_pieces else (move,)

    def targets(self, board: _core.Board, source: int | None = None) -> list[int]:
        """The cells that can be played; where pieces move, those that `source` can reach."""
        cells = cell_count(board)
        if self.moves_pieces:
            return [move % cells for move in board.legal_moves() if move // cells == source]
        return [move for move in board.legal_moves() if move < cells]

    def status(self, board: Any) -> str:
        """Whose turn it is, or how the game ended."""
        return str(board).splitlines()[-1]

    def coordinates(self, board: _core.Board) -> list[str]:
        shapes = []
        for cell in range(board.size):
            letter = self.cell_name(board, cell)[0]
            shapes.append(svg.text(centre(board, cell)[0], MARGIN / 2 + 1, letter, 11))
        for cell in range(0, cell_count(board), board.size):
            number = self.cell_name(board, cell)[1:]
            shapes.append(svg.text(MARGIN / 2, centre(board, cell)[1], number, 11))
        return shapes

    def _lines(self, board: _core.Board) -> str:
        inset = CELL // 2 if self.on_crossings else 0
        near, (bottom, right) = MARGIN + inset, (MARGIN + n * CELL - inset for n in board._shape)
        strokes = "".join(f"M{near} {y}H{right}" for y in range(near, bottom + 1, CELL))
        strokes += "".join(f"M{x} {near}V{bottom}" for x in range(near, right + 1, CELL))
        return svg.element("path", d=strokes, stroke=svg.INK, stroke_width=0.6, fill="none")

    def piece(self, x: float, y: float, piece: int, radius: float) -> str:
        fill = svg.BLACK_PIECE if piece == _core.Color.BLACK else svg.WHITE_PIECE
        return svg.circle(x, y, radius, fill)

    def piece_ink(self, piece: int) -> str:
        """A colour that shows on the piece."""
        return svg.WHITE_PIECE if piece == _core.Color.BLACK else svg.BLACK_PIECE

    def pieces(self, board: _core.Board) -> list[str]:
        placed = ((cell, piece) for cell, piece in enumerate(contents(board)) if piece)
        return [self.piece(*centre(board, cell), piece, PIECE_RADIUS) for cell, piece in placed]

    def last_cell(self, board: _core.Board) -> int | None:
        """Where a piece was last put."""
        cells = (self.cells_of(board, move)[-1] for move in reversed(board.moves))
        return next((cell for cell in cells if cell < cell_count(board)), None)

    def forbidden(self, board: Any) -> list[int]:
        """The empty cells that a rule forbids, which are crossed out while the game goes on."""
        return []

    def marks(self, board: Any) -> list[str]:
        """What is drawn over the pieces: a dot on the last one placed."""
        if (placed := self.last_cell(board)) is None:
            return []
        ink = self.piece_ink(contents(board)[placed])
        return [svg.circle(*centre(board, placed), 4.5, svg.HIGHLIGHT, ink, class_="last")]

    def position(self, board: Any) -> list[str]:
        return [*self.pieces(board), *self.marks(board)]

    def caption(self, board: Any, x: float, y: float) -> list[str]:
        return [svg.text(x, y, self.status(board), CAPTION_SIZE)]

    def hint(self, board: Any, cell: int) -> str | None:
        """The mark of a cell that can be played, unless it would hide something."""
        return svg.circle(*centre(board, cell), 2.2, svg.MUTED, "none")

    def hints(self, board: _core.Board, source: int | None = None) -> list[str]:
        marks = (self.hint(board, cell) for cell in sorted(set(self.targets(board, source))))
        return [svg.element("g", mark, class_="hint") for mark in marks if mark]

    def piece_in_words(self, piece: int) -> str:
        return f"{_core.Color(piece).name.lower()} {self.piece_name}"

    def marks_in_words(self, board: Any) -> dict[int, str]:
        """What the game's own marks tell of their cells, for readers who cannot see them."""
        return {}

    def hint_in_words(self, board: Any, cell: int) -> str:
        return "reachable" if self.moves_pieces else "legal"

    def announcement(self, board: Any) -> str:
        """What the last move did that its picture does not show, as a sentence or nothing."""
        return ""

    def empty(self, board: _core.Board, foot: float = 0) -> Drawing:
        """The lines and the coordinates alone, with `foot` more room below them."""
        width = board.size * CELL + 1.5 * MARGIN
        height = board._shape[0] * CELL + 1.5 * MARGIN + foot
        paper = svg.rect(0, 0, width, height, self.background, rx=6)
        shapes = "".join([paper, self._lines(board), *self.coordinates(board)])
        return Drawing(shapes, width, height, describe(board).title)

    def drawing(
        self, board: _core.Board, overlay: Iterable[str] = (), ending: str | None = None
    ) -> Drawing:
        """The board with its coordinates, its last move and a line of status, under `overlay`.

        `ending` is the status of a game that ended off the board, as by resignation.
        """
        empty, width, height, _ = self.empty(board, foot=0.9 * MARGIN)
        foot = width / 2, height - 0.7 * MARGIN
        forbidden = () if ending or board.is_over() else self.forbidden(board)
        shapes = [
            empty,
            *self.position(board),
            *(_cross(*centre(board, cell)) for cell in forbidden),
            *([svg.text(*foot, ending, CAPTION_SIZE)] if ending else self.caption(board, *foot)),
            *overlay,
        ]
        return Drawing("".join(shapes), width, height, ending or self.status(board))


def grid_of(board: _core.Board) -> Grid:
    """The grid of a board's game, for what cannot do without one."""
    game = describe(board)
    if game.grid is None:
        raise TypeError(f"this needs a board of cells, and {game.title} has none")
    return game.grid
