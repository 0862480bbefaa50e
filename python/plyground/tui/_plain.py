"""The game line by line, for a pipe, a screen reader, or an install without the `play` extra."""

import contextlib
import sys
import textwrap
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from plyground._base.game import choose_move
from plyground._core import Forfeit
from plyground._support import errors, files
from plyground._support.text import printable
from plyground.tui import _python_games, _words
from plyground.tui._choices import Choices, open_session
from plyground.tui._games import TITLES, is_python_game, terminal_of
from plyground.tui._network import NetworkSession
from plyground.tui._session import Session, is_pass, mover, save_path
from plyground.tui._store import Store

_MAX_LINE = 4096
_POLL_SECONDS = 0.05
_WIDTH = 79


class _Leaving(Exception):
    """The player quit, or the input ended."""


def _say(text: str = "", end: str = "\n") -> None:
    print(text, end=end, flush=True)


def _is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _ask(prompt: str) -> str:
    _say(prompt, end=" ")
    line = sys.stdin.readline(_MAX_LINE) if sys.stdin else ""
    if not line or not _is_interactive():
        _say(printable(line.strip()))
    if not line:
        raise _Leaving
    # Windows puts a byte-order mark before piped text.
    return line.lstrip("\ufeff").strip()


def _is_yes(reply: str) -> bool:
    return reply.lower() in ("y", "yes")


def _choose_game() -> str:
    games = list(TITLES)
    for number, title in enumerate(TITLES.values(), 1):
        _say(f"  {number}. {title}")
    while True:
        reply = _ask("Which game?").lower()
        for number, game in enumerate(games, 1):
            if reply in (str(number), game, TITLES[game].lower()):
                return game
        if _words.command(reply) == "quit":
            raise _Leaving
        _say(f"Type {', '.join(games)} or quit.")


class _Table:
    """Reads commands, and prints what has changed."""

    def __init__(self, session: Session, choices: Choices) -> None:
        self._session, self._choices = session, choices
        #: Held for all but waiting, since a network game also moves on another thread.
        self._lock = threading.RLock()
        self._saved: set[Path] = set()
        self._shown: tuple[str, list[int], bool] | None = None

    def run(self) -> None:
        session = self._session
        _say(f"{_words.variant(session.board)}. {session.standing}.")
        _say(f"Type a move such as {terminal_of(session.board).example}, or help.")
        for line in session.connection_status():
            _say(line)
        with self._listening():
            while True:
                with self._lock:
                    self._show()
                    if session.agent_to_move() is not None:
                        self._let_agent_move()
                        continue
                    must_wait, prompt = self._must_wait(), self._prompt()
                if must_wait:
                    time.sleep(_POLL_SECONDS)
                    continue
                reply = _ask(prompt)
                with self._lock:
                    try:
                        self._obey(reply)
                    except (ValueError, OSError) as error:
                        if is_python_game(session.board) and errors.users_frame(error):
                            raise  # The rules are at fault, and not what was typed.
                        _say(f"Refused: {_words.trouble(error)}.")

    @contextlib.contextmanager
    def _listening(self) -> Iterator[None]:
        done = threading.Event()

        def listen() -> None:
            while not done.wait(_POLL_SECONDS):
                with self._lock:
                    if self._session.poll():
                        if _is_interactive():
                            _say()
                        self._show()
                        if _is_interactive():
                            _say(self._prompt(), end=" ")

        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        try:
            yield
        finally:
            done.set()
            listener.join()

    def _must_wait(self) -> bool:
        """A script's next line waits for its turn. A person may type at any time."""
        session = self._session
        if not isinstance(session, NetworkSession) or _is_interactive() or session.question:
            return False
        if session.gave_up:
            raise _Leaving
        is_idle = session.game.is_over() or session.paused
        return session.awaits_answer or (not is_idle and session.obstacle() is not None)

    def _prompt(self) -> str:
        session = self._session
        if session.question:
            return f"{session.question} Agree? [y/n]"
        if session.game.is_over() and session.status() == _words.outcome(session.game):
            return "Another game? [y/n]"
        return f"{session.status()}>"

    def _let_agent_move(self) -> None:
        session, started = self._session, time.monotonic()
        agent = session.agent_to_move()
        assert agent is not None
        try:
            session.commit(choose_move(agent, session.board), time.monotonic() - started)
        except Forfeit as forfeit:
            session.agent_failed(forfeit)

    def _show(self) -> None:
        session, board = self._session, self._session.board
        state = (session.name, board.moves, session.game.is_over())
        before, self._shown = self._shown, state
        if before is not None and before[0] == session.name:
            for index, move in enumerate(board.moves[len(before[1]) :], len(before[1])):
                if not is_pass(board, move):
                    bell = "" if self._choices.mute or not sys.stdout.isatty() else "\a"
                    who = _words.side(mover(board, index)) if len(session.seats) > 1 else "Player"
                    _say(f"{who} plays {printable(board.move_name(move))}.{bell}")
                self._show_chance(index)
        elif not board.ply:
            self._show_chance(-1)
        for news in session.take_news():
            _say(news)
        # The computer's reply is on its way, so one board will show both moves.
        is_passing_state = session.people and session.agent_to_move() is not None
        if state != before and not is_passing_state:
            self._show_board()

    def _show_chance(self, index: int) -> None:
        board = self._session.board
        if is_python_game(board) and (outcomes := _python_games.outcomes_after(board, index)):
            _say(f"Chance gives {', '.join(outcomes)}.")

    def _show_board(self) -> None:
        session, board = self._session, self._session.board
        _say(f"\n{board}")
        clocks = session.clocks().items()
        _say(", ".join(f"{session.game._SIDES[s]} {_words.clock(time)}" for s, time in clocks))
        wants_moves = not (session.game.is_over() or self._choices.hide_flips)
        for label, items in terminal_of(board).notes(board, legal_moves=wants_moves).items():
            self._list(label, items)
        if session.game.is_over():
            _say(f"{_words.outcome(session.game)} {session.standing}.")

    @staticmethod
    def _list(label: str, items: list[str]) -> None:
        if items:
            _say(textwrap.fill(f"{label}: {' '.join(items)}", _WIDTH))

    def _obey(self, reply: str) -> None:
        session = self._session
        word, _, argument = reply.partition(" ")
        command = _words.command(word) if not argument or word.lower() == "save" else None
        is_answer = _is_yes(reply) or reply.lower() in ("n", "no")
        # A game's own move may be spelt like a command, which then has its other spelling.
        may_move = is_python_game(session.board) and session.obstacle() is None
        if may_move and (move := _python_games.typed_move(session.board, reply)):
            session.play(move)
        elif is_answer and session.question:
            session.answer(_is_yes(reply))
        elif is_answer and session.game.is_over():
            self._do("restart" if _is_yes(reply) else "quit")
        elif command is not None:
            self._do(command, argument.strip())
        elif reply.lower() == "moves":
            _say("\n".join(_words.record(session.board)) or "No move has been played.")
        elif reply:
            session.play(reply)

    def _do(self, command: str, argument: str = "") -> None:
        session, choices = self._session, self._choices
        match command:
            case "back":
                session.take_back()
            case "hint":
                session.check_turn()
                move = choose_move(session.adviser, session.board)
                _say(f"Try {printable(session.board.move_name(move))}.")
            case "pause":
                session.pause(not session.paused)
            case "save":
                path = save_path(argument or session.name)
                # The full screen asks before it replaces a file, but a script could not answer.
                with contextlib.nullcontext() if path in self._saved else files.keeping_old(path):
                    self._saved.add(session.save_as(str(path)))
                _say(f"Saved to {printable(str(path))}.")
            case "flips":
                choices.hide_flips = not choices.hide_flips
                self._show_board()
            case "mute":
                choices.mute = not choices.mute
                _say(f"Sound {'off' if choices.mute else 'on'}.")
            case "restart":
                session.restart()
            case "resign":
                session.resign()
            case "scores":
                _say("\n".join(_words.score_tables(session.store)))
            case "help":
                _say(textwrap.fill(terminal_of(session.board).rules, _WIDTH))
                _say(f"  {terminal_of(session.board).example:12}play that move")
                _say(f"  {'moves':12}list the moves so far")
                commands = dict(_words.COMMANDS)
                if is_python_game(session.board):
                    del commands["save"]
                    commands["quit"] = ("q", "leave; the game is not kept")
                for name, (short, meaning) in commands.items():
                    _say(f"  {name if short == name else f'{name}, {short}':12}{meaning}")
            case _:
                raise _Leaving


def play(choices: Choices, store: Store) -> None:
    """Plays on standard input and output until the player quits or the input ends."""
    farewell = _words.GOODBYE
    with contextlib.suppress(AttributeError, ValueError):
        sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
    _say(_words.WELCOME if choices.start is None else "Welcome!")
    with contextlib.suppress(_Leaving):
        if choices.join is not None:
            choices.code = choices.code or _ask("The host's code?")
        elif choices.game is None and choices.resume is None:
            choices.game = _choose_game()
        with contextlib.closing(open_session(choices, store)) as session:
            try:
                _Table(session, choices).run()
            finally:
                farewell = session.farewell()
    _say(farewell)
