"""Boards as styled text, in colour or, when `mono`, told by shapes alone."""

from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

from rich.text import Text

from plyground._core import Board, Color

INK, PAPER = "#101010", "#fafafa"
SLATE, SLATE_LINE = "#1c2230", "#3d4760"
GOLD, LABEL = "#ffd75f", "#8d96a8"


#: The columns that the row numbers take.
MARGIN = 3


@dataclass
class Scene:
    """A position with everything that is marked on it. Cells are numbered as moves are."""

    board: Board
    #: Stands in for the board's own cells during an animation.
    cells: list[int] | None = None
    cursor: int | None = None
    selected: int | None = None
    hint: tuple[int, ...] = ()
    #: A character to show on empty cells.
    marks: dict[int, str] = field(default_factory=dict)
    #: The pieces that the move under the cursor would change.
    flips: frozenset[int] = frozenset()

    def contents(self) -> list[int]:
        contents: list[int] = self.cells or self.board.cells.ravel().tolist()
        return contents

    def last_move(self) -> int | None:
        return next((move for move in self.board.moves[::-1] if move < self.board.size**2), None)


def piece(side: int, mono: bool) -> str:
    """Without colour, which of a solid and a hollow disc looks black depends on the terminal."""
    return ("X" if side == Color.BLACK else "O") if mono else "●"


def paint(side: int) -> str:
    return INK if side == Color.BLACK else PAPER


class Artist:
    """Draws one kind of board, and knows which cell is under the mouse.

    Attributes:
        step: The columns and rows from one cell to the next.
        extent: The columns and rows of the whole picture.
    """

    step: tuple[int, int]
    extent: tuple[int, int]
    #: Within a cell's step, the column of its letter and the row of its number.
    _centre: tuple[int, int]
    #: Whether the rows are numbered from the bottom.
    _counts_up = False
    #: The colour of the board.
    _ground = SLATE

    def __init__(self, board: Board, mono: bool) -> None:
        self._size, self._mono = board.size, mono

    def rows(self, scene: Scene) -> list[Text]:
        raise NotImplementedError

    def mark_legal_moves(self, scene: Scene) -> None:
        """Adds the marks that a player may hide."""

    def animation(self, before: Any, after: Any) -> list[Scene]:
        """The frames that lead from one position to the next."""
        return []

    def preview(self, board: Any) -> Text:
        """What chance is known to bring next."""
        return Text()

    def swatch(self, side: int) -> Text:
        """A side's piece on a scrap of its board."""
        return Text(f" {piece(side, self._mono)} ", f"{paint(side)} on {self._ground}")

    def miniature(self, board: Any) -> Text:
        """A starting position, small enough for the menu."""
        rows = [Text() for _ in range(board.size)]
        for cell, held in enumerate(Scene(board).contents()):
            symbol, style = self._miniature_cell(cell, held)
            rows[cell // board.size].append(f"{symbol} ", style)
        return Text("\n", no_wrap=True).join(rows)

    def _miniature_cell(self, cell: int, held: int) -> tuple[str, str]:
        """A symbol and its style."""
        symbol, ink = (piece(held, self._mono), paint(held)) if held else ("·", SLATE_LINE)
        return symbol, f"{ink} on {self._ground}"

    def draw(self, scene: Scene) -> Text:
        size, (across, down), (middle, level) = self._size, self.step, self._centre
        at_row, at_column = (-1, -1) if scene.cursor is None else divmod(scene.cursor, size)
        picture = [Text(" " * MARGIN)]
        for column, letter in enumerate(ascii_lowercase[:size]):
            style = f"bold {GOLD}" if column == at_column else LABEL
            picture[0].append(f"{' ' * middle}{letter}".ljust(across), style)
        for y, line in enumerate(self.rows(scene)):
            row, within = divmod(y, down)
            number = size - row if self._counts_up else row + 1
            label = f"{number:>2} " if within == level and row < size else " " * MARGIN
            picture.append(Text.assemble((label, f"bold {GOLD}" if row == at_row else LABEL), line))
        return Text("\n", no_wrap=True, overflow="crop").join(picture)

    def cell_at(self, x: int, y: int) -> int | None:
        row, column = (y - 1) // self.step[1], (x - MARGIN) // self.step[0]
        inside = 0 <= row < self._size and 0 <= column < self._size
        return row * self._size + column if inside else None


class Boxes(Artist):
    """Three characters in each box of a grid."""

    step, _centre = (4, 2), (2, 1)

    def __init__(self, board: Board, mono: bool) -> None:
        super().__init__(board, mono)
        self.extent = (MARGIN + 4 * board.size + 1, 2 * board.size + 2)

    def rows(self, scene: Scene) -> list[Text]:
        size, contents, rows = self._size, scene.contents(), []
        for row in range(size + 1):
            left, middle, right = "╭┬╮" if row == 0 else "╰┴╯" if row == size else "├┼┤"
            rows.append([*left, *middle.join(["───"] * size), *right])
            if row < size:
                rows.append([*"│   " * size, "│"])
        framed = set()
        frames = [(cell, "╔═╗║╚╝") for cell in scene.hint] + [(scene.cursor, "┏━┓┃┗┛")]
        for cell, frame in frames:
            top_left, flat, top_right, upright, low_left, low_right = list(frame)
            if cell is not None:
                y, x = 2 * (cell // size), 4 * (cell % size)
                rows[y][x : x + 5] = top_left + flat * 3 + top_right
                rows[y + 1][x : x + 5] = f"{upright}   {upright}"
                rows[y + 2][x : x + 5] = low_left + flat * 3 + low_right
                framed |= {(y + down, x + across) for down in range(3) for across in range(5)}
        drawn = []
        for y, characters in enumerate(rows):
            line = Text(style=f"on {SLATE}")
            for x, character in enumerate(characters):
                if y % 2 == 0 or x % 4 == 0:
                    line.append(character, f"bold {GOLD}" if (y, x) in framed else SLATE_LINE)
                elif x % 4 == 1:
                    cell = y // 2 * size + x // 4
                    line.append(self._content(scene, cell, contents[cell]))
            drawn.append(line)
        return drawn

    def _content(self, scene: Scene, cell: int, held: int) -> Text:
        if held:
            symbol = piece(held, self._mono)
            return Text(f"({symbol})" if cell == scene.last_move() else f" {symbol} ", "bold")
        return Text(scene.marks.get(cell, "").center(3), GOLD if scene.cells else LABEL)
