"""The board as a widget: its cursor, its marks and its animations."""

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widget import Widget

from plyground._base.grid import grid_of
from plyground._base.terminal_art import Scene
from plyground._core import Board
from plyground.tui._games import terminal

FRAME_SECONDS = 0.035


class BoardView(Widget):
    class Clicked(Message):
        def __init__(self, cell: int) -> None:
            super().__init__()
            self.cell = cell

    def __init__(self, board: Board, mono: bool) -> None:
        super().__init__()
        self.artist = terminal(board.game).artist(board, mono)
        self.styles.width, self.styles.height = self.artist.extent
        self.board = board.copy()
        self.cursor = board.size // 2 * (board.size + 1)
        self.selected: int | None = None
        self.hint: tuple[int, ...] = ()
        self.shows_cursor = self.shows_flips = True
        self.frames: list[Scene] = []

    def on_mount(self) -> None:
        self._reel = self.set_interval(FRAME_SECONDS, self._next_frame, pause=True)

    def show(self, board: Board) -> None:
        """Moves on to this position, with any animation if it is one move further."""
        before, self.board = self.board, board.copy()
        self.selected, self.hint, self.frames = None, (), []
        if board.ply == before.ply + 1:
            self.frames = self.artist.animation(before, self.board)
        if self.frames:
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

    def scene(self) -> Scene:
        if self.frames:
            return self.frames[0]
        board, cursor = self.board, self.cursor if self.shows_cursor else None
        scene = Scene(board, cursor=cursor, selected=self.selected, hint=self.hint)
        if self.shows_flips:
            self.artist.mark_legal_moves(scene)
        if self.selected is not None:
            scene.marks = dict.fromkeys(grid_of(board).targets(board, self.selected), "·")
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
