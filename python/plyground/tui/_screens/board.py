"""The board as a widget: its cursor, its marks and Color Lines' travelling ball."""

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widget import Widget

from plyground import Board, lines, othello
from plyground.tui._screens import art

FRAME_SECONDS = 0.035
_FLASH_FRAMES = 6


def journey(before: lines.Board, after: lines.Board) -> list[art.Scene]:
    """The frames of a move: the ball on each cell of its path, then a flash where balls vanish."""
    move = after.moves[-1]
    path, cells, frames = before.path(move), art.Scene(before).contents(), []
    colour, cells[path[0]] = cells[path[0]], 0
    for step, cell in enumerate(path[1:], 1):
        moved = [*cells[:cell], colour, *cells[cell + 1 :]]
        frames.append(art.Scene(before, moved, marks=dict.fromkeys(path[:step], "•")))
    final = art.Scene(after).contents()
    gone = [cell for cell, held in enumerate(moved) if held and not final[cell]]
    flash = art.Scene(after, final, marks=dict.fromkeys(gone, "✶"))
    return frames + [flash] * (_FLASH_FRAMES if gone else 0)


class BoardView(Widget):
    class Clicked(Message):
        def __init__(self, cell: int) -> None:
            super().__init__()
            self.cell = cell

    def __init__(self, board: Board, mono: bool) -> None:
        super().__init__()
        self.artist = art.artist(board, mono)
        self.styles.width, self.styles.height = self.artist.extent
        self.board = board.copy()
        self.cursor = board.size // 2 * (board.size + 1)
        self.selected: int | None = None
        self.hint: tuple[int, ...] = ()
        self.shows_cursor = self.shows_flips = True
        self.frames: list[art.Scene] = []

    def on_mount(self) -> None:
        self._reel = self.set_interval(FRAME_SECONDS, self._next_frame, pause=True)

    def show(self, board: Board) -> None:
        """Moves on to this position, with a journey if it is one Color Lines move further."""
        before, self.board = self.board, board.copy()
        self.selected, self.hint, self.frames = None, (), []
        is_next = board.ply == before.ply + 1
        if is_next and isinstance(before, lines.Board) and isinstance(self.board, lines.Board):
            self.frames = journey(before, self.board)
            self._reel.resume()
        self.refresh()

    def _next_frame(self) -> None:
        del self.frames[:1]
        if not self.frames:
            self._reel.pause()
        self.refresh()

    def step(self, down: int, across: int) -> None:
        """Moves the cursor, which wraps at the edges."""
        size = self.board.size
        row, column = divmod(self.cursor, size)
        self.cursor = (row + down) % size * size + (column + across) % size
        self.refresh()

    def scene(self) -> art.Scene:
        if self.frames:
            return self.frames[0]
        board, cursor = self.board, self.cursor if self.shows_cursor else None
        scene = art.Scene(board, cursor=cursor, selected=self.selected, hint=self.hint)
        if isinstance(board, othello.Board) and self.shows_flips:
            scene.marks = {move: str(len(board.flips(move))) for move in board.legal_moves()}
            if cursor is not None and cursor in scene.marks:
                scene.flips = frozenset(board.flips(cursor))
        if self.selected is not None:
            pairs = (divmod(move, board.size**2) for move in board.legal_moves())
            scene.marks = {target: "·" for source, target in pairs if source == self.selected}
        return scene

    def render(self) -> Text:
        return self.artist.draw(self.scene())

    def on_mouse_move(self, event: events.MouseMove) -> None:
        cell = self.artist.cell_at(event.x, event.y)
        if cell is not None and cell != self.cursor:
            self.cursor = cell
            self.refresh()

    def on_click(self, event: events.Click) -> None:
        if (cell := self.artist.cell_at(event.x, event.y)) is not None:
            self.cursor = cell
            self.post_message(self.Clicked(cell))
