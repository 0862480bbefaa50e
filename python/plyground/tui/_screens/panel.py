"""The panel beside the board: players, clocks, status, record and tally."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from plyground._base.registry import describe
from plyground._base.terminal_art import Artist
from plyground._core import Color
from plyground.tui import _words
from plyground.tui._games import is_for_one, terminal
from plyground.tui._session import Session

_WIDTH = 28


class Panel(Vertical):
    def __init__(self, session: Session, artist: Artist) -> None:
        super().__init__()
        self._session, self._artist = session, artist
        self._shown: dict[str, Text] = {}

    def compose(self) -> ComposeResult:
        yield Static(id="clocks")
        yield Static(id="status")
        with VerticalScroll(id="record", can_focus=False) as record:
            record.border_title = "Moves"
            yield Static(id="moves")
        yield Static(id="standing")

    def _put(self, name: str, text: Text) -> None:
        if self._shown.get(name) != text:
            self._shown[name] = text
            self.query_one(f"#{name}", Static).update(text)

    def show(self) -> None:
        session = self._session
        self.show_clocks()
        self._put("status", Text(session.status()))
        self._put("moves", Text("\n".join(_words.record(session.board))))
        self._put("standing", Text("\n".join([*session.connection_status(), session.standing])))
        self.query_one("#record").scroll_end(animate=False)

    def show_clocks(self) -> None:
        session, board = self._session, self._session.board
        clocks = session.clocks()
        if is_for_one(board):
            time = _words.clock(clocks[Color.BLACK])
            score = Text.assemble("Score  ", (str(describe(board).points(board)), "bold"))
            rows = [_spread(score, time), self._artist.preview(board)]
        else:
            rows = [self._player(side, clocks[side]) for side in Color]
        self._put("clocks", Text("\n").join(rows))

    def _player(self, side: Color, seconds: float) -> Text:
        session, board = self._session, self._session.board
        to_move = side == board.turn and not session.game.is_over()
        figures = f"{_words.clock(seconds):>5}"
        if (count := terminal(board.game).count(board, side)) is not None:
            figures = f"{count:>2} {figures}"
        name = _words.side(side) if len(session.people) == 2 else session.player_name(side)
        label = Text.assemble(
            ("▶ " if to_move else "  ", "#ffd75f"),
            self._artist.swatch(side),
            (f" {name}", "bold" if to_move else ""),
        )
        return _spread(label, figures)


def _spread(left: Text, right: str) -> Text:
    left.truncate(_WIDTH - len(right) - 1, overflow="ellipsis", pad=True)
    return Text.assemble(left, f" {right}")
