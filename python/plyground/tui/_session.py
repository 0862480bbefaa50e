"""A `Game` being played at a terminal: who sits where, pausing, taking back and saving."""

import contextlib
import datetime
import os
import secrets
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from plyground import formats
from plyground._base.agent import is_built_in
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._core import Board, Color, Forfeit, RulesBoard
from plyground._support import files
from plyground._support.text import printable
from plyground.agents import AgentLike
from plyground.tui import _levels, _words
from plyground.tui._games import is_for_one, is_python_game, terminal_of
from plyground.tui._store import Store

#: A seat holds one of these, a level or an agent's description.
PERSON, REMOTE = "person", "remote"

#: Marks a game that is in the tally, so that finishing it again does not count.
_TALLIED = "Tallied"


class Refused(ValueError):
    """What was asked cannot be done now. The message says why."""


def seat_header(side: Color) -> str:
    """The header in which a saved game keeps a seat."""
    return f"{_words.side(side)}Seat"


def mover(board: Board, index: int) -> Color:
    """The side that made the board's move of this index."""
    if is_python_game(board):
        return board.rewound(index).turn
    alternates = not is_for_one(board)
    return Color(-board.turn) if alternates and (board.ply - index) % 2 else board.turn


def is_pass(board: Board, move: int) -> bool:
    passing = describe(board).pass_move(board)
    return passing is not None and move == passing


def save_path(file: str) -> Path:
    """The file that a typed name means: our JSON, unless its ending names another format."""
    path = Path(os.path.expanduser(files.local(file)))
    return path if path.suffix else path.with_name(f"{path.name}.json")


def fresh_seed() -> int:
    return secrets.randbits(32)


def deal(like: Board, seed: int | None = None) -> Board:
    """The start of a game of chance under a board's rules, by default from a fresh seed."""
    seed = fresh_seed() if seed is None else seed
    if isinstance(like, RulesBoard):
        start: Board = like.rules.board(like._start, seed=seed)
        return start
    return describe(like).new_board(**like.rules, seed=seed)


class Session:
    """One game after another between the same players, each saved after every change.

    Attributes:
        seats: Who plays each side.
        news: Announcements that the interface has yet to show; `take_news` empties it.
        question: What the other player is asking, in a network game; `answer` replies.
        standing: This pairing's tally, or the best scores under these rules.
    """

    def __init__(
        self,
        game: Game[Any],
        seats: dict[Color, str],
        store: Store,
        *,
        name: str | None = None,
        hint: str | None = None,
        seed: int = 0,
    ) -> None:
        self.store, self.seats = store, {}
        self.news: list[str] = []
        self.question: str | None = None
        self.is_saved = True
        self._agents: dict[Color, AgentLike | None] = {}
        with contextlib.ExitStack() as engines:
            for side, text in seats.items():
                level = _levels.find_level(text, terminal_of(game.board))
                self.seats[side] = text if level is None else level.name
                is_agent = text not in (PERSON, REMOTE)
                side_seed = seed ^ (side == Color.WHITE)
                self._agents[side] = (
                    _enter(engines, text, game.board, side_seed) if is_agent else None
                )
            self.adviser = _enter(engines, hint or _levels.hint_level(game.board), game.board, seed)
            self._engines = engines.pop_all()
        self.people: list[Color] = [side for side, seat in self.seats.items() if seat == PERSON]
        self._begin(game, name)

    def _begin(self, game: Game[Any], name: str | None = None) -> None:
        self.game = game
        self.name = name or self._new_name()
        game.players.update(self._agents)
        game.headers.setdefault("Date", f"{datetime.date.today():%Y.%m.%d}")
        for side, seat in self.seats.items():
            game.headers[seat_header(side)] = seat
            game.headers.setdefault(game._SIDES[side], seat)
        if game.is_over():
            game.headers[_TALLIED] = "yes"
        self.paused = False
        self._restart_clock()
        self._pass_if_forced()
        self._read_standing()

    def _new_name(self) -> str:
        return self.store.new_name(self.board.game)

    def close(self) -> None:
        self._engines.close()

    # Who is to move

    @property
    def board(self) -> Board:
        board: Board = self.game.board
        return board

    def player_name(self, side: Color) -> str:
        if self.seats[side] == PERSON:
            return "You" if len(self.people) == 1 else "Player"
        return printable(self.seats[side])

    def obstacle(self) -> str | None:
        """Why nobody at this terminal may move now, if that is so."""
        if self.game.is_over():
            return "the game is over"
        if self.paused:
            return "the game is paused"
        if self.board.turn not in self.people:
            return f"it is {_words.side(self.board.turn)}'s turn"
        return None

    def check_turn(self) -> None:
        if reason := self.obstacle():
            raise Refused(reason)

    def agent_to_move(self) -> AgentLike | None:
        return None if self.paused or self.game.is_over() else self._agents[self.board.turn]

    def status(self) -> str:
        if self.game.is_over():
            return _words.outcome(self.game)
        if self.paused:
            return "Paused"
        if self.agent_to_move() is not None:
            return "Thinking..." if len(self.seats) == 1 else f"{self._turn_name()} is thinking..."
        if self.people == [self.board.turn]:
            return "Your move"
        return f"{self._turn_name()} to move"

    def _turn_name(self) -> str:
        return _words.side(self.board.turn)

    def verdict(self) -> str:
        """A finished game's headline."""
        result = self.game.result
        if is_for_one(self.board):
            return "A new best score!" if self._is_best else "Game over"
        if not result:
            return "A draw"
        if len(self.people) == 1:
            return "You win!" if result in self.people else "You lose"
        return f"{_words.side(result)} wins!"

    # Clocks

    def _restart_clock(self) -> None:
        self._spent, self._since = 0.0, time.monotonic()

    def _clock_runs(self) -> bool:
        return not self.paused and not self.game.is_over()

    def _elapsed(self) -> float:
        return self._spent + (time.monotonic() - self._since if self._clock_runs() else 0)

    def _bank_time(self) -> None:
        """Must come before anything that stops or starts the clock within a turn."""
        self._spent, self._since = self._elapsed(), time.monotonic()

    def clocks(self) -> dict[Color, float]:
        """Each side's seconds, this turn's included."""
        clocks = self.game.clocks
        clocks[self.board.turn] += self._elapsed()
        return clocks

    def pause(self, paused: bool) -> None:
        self._bank_time()
        self.paused = paused

    # Moves

    def play(self, move: int | str) -> None:
        """Plays the move of a person at this terminal."""
        self.check_turn()
        self.commit(move, self._elapsed())

    def commit(self, move: int | str, seconds: float) -> None:
        """Plays anyone's move, and then a pass if one is forced."""
        self.game.push(move, seconds=seconds)
        self._pass_if_forced()
        self._changed()

    def agent_failed(self, error: BaseException) -> None:
        """An agent that forfeits loses. Any other error pauses the game, which is kept."""
        if isinstance(error, Forfeit):
            self.game.resign(reason=f"forfeit: {error}")
            self._changed()
        else:
            self.pause(True)
            self.news.append(f"{self.player_name(self.board.turn)} failed: {_words.trouble(error)}")

    def _pass_if_forced(self) -> None:
        passing = describe(self.board).pass_move(self.board)
        if passing is not None and self.board.is_legal(passing) and not self.game.is_over():
            self.news.append(f"{self._turn_name()} has no move and must pass.")
            self.game.push(passing, seconds=0)

    def _last_choice(self, sides: Collection[Color]) -> int:
        """The index of the last move that one of these sides chose."""
        board = self.board
        for index, move in reversed(list(enumerate(board.moves))):
            if mover(board, index) in sides and not is_pass(board, move):
                return index
        raise Refused("there is no move to take back")

    def take_back(self) -> None:
        """Goes back to before a person's last move. Between agents, goes back one and pauses."""
        self._rewind(self._last_choice(self.people or self.seats))
        self.paused = not self.people

    def _rewind(self, ply: int) -> None:
        undone = [self.board.move_name(move) for move in self.board.moves[ply:]]
        for _ in undone:
            self.game.undo()
        self.news.append(printable(f"Took back {', '.join(undone)}."))
        self._changed()

    def restore(self, game: Game[Any]) -> None:
        """Returns to a copy of the game, made before a move was taken back by mistake."""
        self.game = game
        self._changed()

    def resign(self) -> None:
        self.check_turn()
        self.game.resign()
        self._changed()

    def restart(self) -> None:
        """Starts another game, with a new deal if there is chance. This one keeps its file."""
        board = self.board
        start = deal(board) if describe(board).has_chance else board.rewound()
        self._begin(Game.from_board(start))

    # What a network game adds

    def poll(self) -> bool:
        """Takes in what the other player has sent, and tells whether there was anything."""
        return False

    def answer(self, agreed: bool) -> None:
        raise Refused("nothing was asked")

    def connection_status(self) -> list[str]:
        return []

    # Keeping

    def take_news(self) -> list[str]:
        news, self.news = self.news, []
        return news

    def save_as(self, file: str) -> Path:
        if is_python_game(self.board):
            raise Refused("no file format holds a game written in Python")
        path = save_path(file)
        formats.save([self.game], path)
        return path

    def farewell(self) -> str:
        if self.game.is_over() or not self.game.moves or not self.is_saved:
            return _words.GOODBYE
        return f"Your game is kept. To go on: plyground play --resume\n{_words.GOODBYE}"

    @contextlib.contextmanager
    def _reporting(self, failure: str) -> Iterator[None]:
        """A full disk or a damaged file must not stop the game."""
        try:
            yield
        except (OSError, ValueError) as error:
            self.news.append(f"{failure}: {_words.trouble(error)}")

    def _changed(self) -> None:
        self._restart_clock()
        if self.game.result is not None:
            with self._reporting("The result was not counted"):
                self._count(self.game.result)
        self.is_saved = False
        if is_python_game(self.board):
            return
        with self._reporting("The game was not saved"):
            self.store.keep(self.name, self.game)
            self.is_saved = True

    def _pairing(self) -> tuple[str, Color]:
        """The name of this game's tally, and the side from which it is told."""
        side = self.people[0] if self.people else Color.BLACK
        names = [self.player_name(side), self.player_name(Color(-side))]
        pair = "Black v White" if len(self.people) == 2 else " v ".join(names)
        return f"{describe(self.board).title}: {pair}", side

    def _count(self, result: int) -> None:
        if is_for_one(self.board):
            if self.people:
                self.store.rank(_words.variant(self.board), self.name, result)
        elif _TALLIED not in self.game.headers:
            pairing, side = self._pairing()
            self.store.count(pairing, result * side)
            self.game.headers[_TALLIED] = "yes"
        self._read_standing()

    def _read_standing(self) -> None:
        self.standing, self._is_best = "", False
        with self._reporting("The scores cannot be read"):
            scores = self.store.scores()
            if is_for_one(self.board):
                best = scores["best"].get(_words.variant(self.board), [])
                self.standing = "Best " + (", ".join(str(r["score"]) for r in best[:3]) or "-")
                self._is_best = bool(best and best[0]["score"] and best[0]["game"] == self.name)
            else:
                won, drawn, lost = scores["tally"].get(self._pairing()[0], (0, 0, 0))
                self.standing = (
                    f"Won {won}, drawn {drawn}, lost {lost}"
                    if len(self.people) == 1
                    else f"Black {won}, drawn {drawn}, White {lost}"
                )


def _enter(engines: contextlib.ExitStack, text: str, board: Board, seed: int) -> AgentLike:
    """An agent that can play this game. An outside engine is closed with `engines`."""
    agent = _levels.make_agent(text, board, seed)
    if is_built_in(agent):
        agent._player(board)  # Refuses another game's agent now, not at its first move.
    if isinstance(agent, contextlib.AbstractContextManager):
        engines.enter_context(agent)
    return agent
