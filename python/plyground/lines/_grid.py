"""Color Lines' pictures."""

from plyground._base import svg
from plyground._base.grid import CAPTION_SIZE, CELL, MARGIN, Grid, centre, contents
from plyground._core import LinesBoard as Board
from plyground._support.text import counted

#: The Okabe-Ito palette, made for colour-blind readers. Each ball also shows its number.
_BALL_COLORS = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7")
_DARK_BALL = 5


def _balls(board: Board) -> int:
    return sum(map(bool, contents(board)))


def _due(board: Board) -> dict[int, int]:
    """The colour that is due to land on each empty cell, where the preview tells the cells."""
    landings = zip(board.preview_cells or (), board.preview, strict=False)
    return {at: color for at, color in landings if at is not None and not contents(board)[at]}


class LinesGrid(Grid):
    background = "#e2e5e9"
    moves_pieces = numbers_pieces = True
    piece_name = "ball"

    def board_for(self, shape: tuple[int, ...]) -> Board | None:
        return Board() if shape == (Board().num_actions,) else None

    def piece(self, x: float, y: float, piece: int, radius: float) -> str:
        number = svg.text(x, y, str(piece), max(10, 1.1 * radius), self.piece_ink(piece))
        return svg.circle(x, y, radius, _BALL_COLORS[piece - 1]) + number

    def piece_ink(self, piece: int) -> str:
        return svg.WHITE_PIECE if piece == _DARK_BALL else svg.BLACK_PIECE

    def position(self, board: Board) -> list[str]:
        return [*self._last_route(board), *self.pieces(board)]

    def _last_route(self, board: Board) -> list[str]:
        if not board.ply:
            return []
        before = board.copy()
        route = [centre(board, cell) for cell in before.path(before.pop())]
        return [
            svg.line(route, svg.MUTED, 2, stroke_dasharray="3 3", class_="last"),
            svg.circle(*route[0], 4, self.background, svg.MUTED, stroke_width=2),
        ]

    def caption(self, board: Board, x: float, y: float) -> list[str]:
        """The score and the next balls, which are also drawn small where they are due to land."""
        if board.is_over():
            return super().caption(board, x, y)
        right = MARGIN + board.size * CELL
        shapes = [
            svg.text(MARGIN, y, f"Score {board.score:,}", CAPTION_SIZE, anchor="start"),
            svg.text(right - 3 * MARGIN - 4, y, "next", CAPTION_SIZE, anchor="end"),
        ]
        for place, color in enumerate(board.preview):
            shapes.append(self.piece(right - (2.5 - place) * MARGIN, y, color, 9))
        shapes += [self.piece(*centre(board, at), color, 7) for at, color in _due(board).items()]
        return shapes

    def piece_in_words(self, piece: int) -> str:
        return f"ball {piece}"

    def marks_in_words(self, board: Board) -> dict[int, str]:
        due = {} if board.is_over() else _due(board)
        return {cell: f"ball {color} is due" for cell, color in due.items()}

    def announcement(self, board: Board) -> str:
        if not board.ply:
            return ""
        before = board.copy()
        move = before.pop()
        if not (points := board.score - before.score):
            return ""
        if cleared := _balls(before) - _balls(before.afterstate(move)):
            return f"Line cleared: {cleared} balls, for {counted(points, 'point')}."
        return f"The new balls cleared a line, for {counted(points, 'point')}."

    def hint(self, board: Board, cell: int) -> str | None:
        # A dot would hide the number of a ball that is due to land.
        return None if cell in (board.preview_cells or ()) else super().hint(board, cell)
