"""Boards as styled text, in colour or, when `mono`, told by shapes alone."""

from dataclasses import dataclass, field
from string import ascii_lowercase

from rich.text import Text

from plyground import Board, Color, gomoku, lines, othello

_INK, _PAPER = "#101010", "#fafafa"
_FELT = ("#1f7a4d", "#1b6e45")
_FELT_LAST, _FELT_FLIPS, _FELT_CURSOR, _FELT_HINT = "#a8503a", "#7d9a35", "#d9a520", "#3a8fd0"
_WOOD, _WOOD_LINE = "#c8964f", "#8a6128"
_WOOD_CURSOR, _WOOD_WIN, _WOOD_HINT = "#3d8bd9", "#3fa34d", "#b06ad9"
_SLATE, _SLATE_LINE, _SLATE_CHOSEN = "#1c2230", "#3d4760", "#55638a"
_GOLD, _RED, _LABEL = "#ffd75f", "#d01818", "#8d96a8"

#: Each ball's symbol and colour, from ball 1.
_BALLS = (
    ("●", "#ff5f5f"),
    ("▲", "#5fd75f"),
    ("■", "#5f9fff"),
    ("◆", "#ffd75f"),
    ("★", "#ff87ff"),
    ("♣", "#5fe7e7"),
    ("♥", "#e8e8e8"),
)

#: The columns that the row numbers take.
_MARGIN = 3
#: Gomoku boards up to this size are drawn twice as large.
_LARGE_GOMOKU = 10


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
    #: The discs that the move under the cursor would flip.
    flips: frozenset[int] = frozenset()

    def contents(self) -> list[int]:
        contents: list[int] = self.cells or self.board.cells.ravel().tolist()
        return contents

    def last_move(self) -> int | None:
        return next((move for move in self.board.moves[::-1] if move < self.board.size**2), None)


def ball(colour: int, mono: bool) -> Text:
    symbol, paint = _BALLS[colour - 1]
    if mono:
        return Text(f" {symbol} ", "bold")
    return Text.assemble(("▐", paint), (symbol, f"{_INK} on {paint}"), ("▌", paint))


def piece(side: int, mono: bool) -> str:
    """Without colour, which of a solid and a hollow disc looks black depends on the terminal."""
    return ("X" if side == Color.BLACK else "O") if mono else "●"


def swatch(side: int, board: Board, mono: bool) -> Text:
    """A side's piece on a scrap of its board."""
    ground = _WOOD if isinstance(board, gomoku.Board) else _FELT[0]
    return Text(f" {piece(side, mono)} ", f"{_paint(side)} on {ground}")


def _paint(side: int) -> str:
    return _INK if side == Color.BLACK else _PAPER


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

    def __init__(self, board: Board, mono: bool) -> None:
        self._size, self._mono = board.size, mono
        self._counts_up = isinstance(board, gomoku.Board)

    def _rows(self, scene: Scene) -> list[Text]:
        raise NotImplementedError

    def draw(self, scene: Scene) -> Text:
        size, (across, down), (middle, level) = self._size, self.step, self._centre
        at_row, at_column = (-1, -1) if scene.cursor is None else divmod(scene.cursor, size)
        picture = [Text(" " * _MARGIN)]
        for column, letter in enumerate(ascii_lowercase[:size]):
            style = f"bold {_GOLD}" if column == at_column else _LABEL
            picture[0].append(f"{' ' * middle}{letter}".ljust(across), style)
        for y, line in enumerate(self._rows(scene)):
            row, within = divmod(y, down)
            number = size - row if self._counts_up else row + 1
            label = f"{number:>2} " if within == level and row < size else " " * _MARGIN
            picture.append(
                Text.assemble((label, f"bold {_GOLD}" if row == at_row else _LABEL), line)
            )
        return Text("\n", no_wrap=True, overflow="crop").join(picture)

    def cell_at(self, x: int, y: int) -> int | None:
        row, column = (y - 1) // self.step[1], (x - _MARGIN) // self.step[0]
        inside = 0 <= row < self._size and 0 <= column < self._size
        return row * self._size + column if inside else None


class _Discs(Artist):
    """Othello in colour: large discs on chequered felt."""

    step, extent, _centre = (5, 2), (_MARGIN + 40, 17), (2, 0)

    def _rows(self, scene: Scene) -> list[Text]:
        rows, last = [Text() for _ in range(16)], scene.last_move()
        for cell, side in enumerate(scene.contents()):
            row, column = divmod(cell, 8)
            ground = _FELT_LAST if cell == last else _FELT[(row + column) % 2]
            ground = _FELT_FLIPS if cell in scene.flips else ground
            ground = _FELT_HINT if cell in scene.hint else ground
            ground = _FELT_CURSOR if cell == scene.cursor and cell not in scene.hint else ground
            top, bottom = rows[2 * row : 2 * row + 2]
            if side:
                # There are no upper eighth blocks, so the lower half is drawn in negative.
                top.append("▗▆▇▆▖", f"{_paint(side)} on {ground}")
                bottom.append("▝", f"{_paint(side)} on {ground}")
                bottom.append("▂▁▂", f"{ground} on {_paint(side)}")
                bottom.append("▘", f"{_paint(side)} on {ground}")
            else:
                ink = _INK if cell == scene.cursor else "#d7f5c0"
                top.append(scene.marks.get(cell, "").center(5), f"bold {ink} on {ground}")
                bottom.append(
                    ("hint" if cell in scene.hint else "").center(5), f"{ink} on {ground}"
                )
        return rows


class _Boxes(Artist):
    """Color Lines, and Othello without colour: three characters in each box of a grid."""

    step, _centre = (4, 2), (2, 1)

    def __init__(self, board: Board, mono: bool) -> None:
        super().__init__(board, mono)
        self.extent = (_MARGIN + 4 * board.size + 1, 2 * board.size + 2)

    def _rows(self, scene: Scene) -> list[Text]:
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
            line = Text(style=f"on {_SLATE}")
            for x, character in enumerate(characters):
                if y % 2 == 0 or x % 4 == 0:
                    line.append(character, f"bold {_GOLD}" if (y, x) in framed else _SLATE_LINE)
                elif x % 4 == 1:
                    cell = y // 2 * size + x // 4
                    line.append(self._content(scene, cell, contents[cell]))
            drawn.append(line)
        return drawn

    def _content(self, scene: Scene, cell: int, held: int) -> Text:
        board = scene.board
        if isinstance(board, lines.Board) and held:
            if cell == scene.selected:
                return Text(
                    f"»{_BALLS[held - 1][0]}«", f"bold {_BALLS[held - 1][1]} on {_SLATE_CHOSEN}"
                )
            return ball(held, self._mono)
        if held:
            disc = piece(held, self._mono)
            return Text(f"({disc})" if cell == scene.last_move() else f" {disc} ", "bold")
        landings = board.preview_cells if isinstance(board, lines.Board) else None
        if isinstance(board, lines.Board) and landings and cell in landings and not scene.cells:
            symbol, paint = _BALLS[board.preview[landings.index(cell)] - 1]
            return Text(f"·{symbol}·", paint)
        return Text(scene.marks.get(cell, "").center(3), _GOLD if scene.cells else _LABEL)


class _Crossings(Artist):
    """Gomoku: stones on the points of a grid, with marks in the gaps beside them."""

    def __init__(self, board: Board, mono: bool, small: bool) -> None:
        super().__init__(board, mono)
        scale = 1 if small or board.size > _LARGE_GOMOKU else 2
        self.step, self._centre = (2 * scale, scale), (scale, 0)
        self.extent = (_MARGIN + 2 * scale * board.size + 1, scale * (board.size - 1) + 2)

    def _rows(self, scene: Scene) -> list[Text]:
        board, size, (across, down) = scene.board, self._size, self.step
        assert isinstance(board, gomoku.Board)
        reach, plain = across // 2, f"{_WOOD_LINE} on {_WOOD}"
        grid = []
        for y in range(down * (size - 1) + 1):
            left, middle, right = "┌┬┐" if y == 0 else "└┴┘" if y == down * (size - 1) else "├┼┤"
            points, gap = ([left, *middle * (size - 2), right], "─")
            if y % down or self._mono:
                points, gap = [" " if y % down else "."] * size if self._mono else ["│"] * size, " "
            text = f"{' ' * reach}{(gap * (across - 1)).join(points)}{' ' * reach}"
            grid.append([(character, plain) for character in text])

        def put(cell: int, offset: int, character: str, style: str) -> None:
            grid[cell // size * down][cell % size * across + reach + offset] = (character, style)

        inks = {}
        for cell in board.forbidden():
            inks[cell] = ("\N{MULTIPLICATION SIGN}", f"bold {_RED}")
        for cell, side in enumerate(scene.contents()):
            if side:
                inks[cell] = (piece(side, self._mono), f"bold {_paint(side)}")
        for cell, (character, ink) in inks.items():
            put(cell, 0, character, f"{ink} on {_WOOD}")
        marked = [
            (scene.last_move(), "()", _RED, _WOOD),
            (scene.cursor, "[]", _PAPER, _WOOD_CURSOR),
        ]
        marked += [(cell, "<>", _PAPER, _WOOD_HINT) for cell in scene.hint]
        marked += [(cell, "**", _PAPER, _WOOD_WIN) for cell in board.winning_line()]
        for point, brackets, ink, ground in marked:
            if point is not None:
                character, paint = inks.get(point, ("+", _PAPER))
                put(point, -1, brackets[0], f"bold {ink} on {ground}")
                put(point, 0, character, f"{paint} on {ground}")
                put(point, 1, brackets[1], f"bold {ink} on {ground}")
        return [Text.assemble(*row) for row in grid]


def artist(board: Board, mono: bool) -> Artist:
    if isinstance(board, gomoku.Board):
        return _Crossings(board, mono, small=False)
    is_felt = isinstance(board, othello.Board) and not mono
    return _Discs(board, mono) if is_felt else _Boxes(board, mono)


def miniature(board: Board, mono: bool) -> Text:
    """A starting position, small enough for the menu."""
    if isinstance(board, gomoku.Board):
        sample = gomoku.Board.from_moves("e5d5d4f6c3e4f4e6", size=9)
        shown = board if board.size <= sample.size else sample
        rows = _Crossings(shown, mono, small=True)._rows(Scene(shown))
        return Text("\n", no_wrap=True).join(rows)
    rows = [Text() for _ in range(board.size)]
    is_lines = isinstance(board, lines.Board)
    for cell, held in enumerate(Scene(board).contents()):
        row, column = divmod(cell, board.size)
        ground = _SLATE if is_lines else _FELT[(row + column) % 2]
        if not held:
            symbol, paint = "·" if mono or is_lines else " ", _SLATE_LINE
        else:
            symbol, paint = _BALLS[held - 1] if is_lines else (piece(held, mono), _paint(held))
        rows[row].append(f"{symbol} ", f"{paint} on {ground}")
    return Text("\n", no_wrap=True).join(rows)
