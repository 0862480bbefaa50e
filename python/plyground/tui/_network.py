"""A session between two terminals. Each side keeps its own game, and checks every move.

After `hello`, the host sends the whole `game`. Then either side sends `move`, `resign`, `pause`,
`offer` (to go "back" or play "again") and `answer`. Forced passes are never sent. Only the host
carries out an offer, by sending `game` anew, and the guest accepts only a record it expects.
"""

import queue
from typing import Any

import numpy as np

from plyground._base.game import Game
from plyground._core import Color
from plyground._support import checks
from plyground._support.text import printable
from plyground.tui._games import GAMES
from plyground.tui._link import (
    MAX_REASON_LENGTH,
    Connection,
    Event,
    Link,
    Listener,
    Message,
    ProtocolError,
    address_text,
)
from plyground.tui._session import PERSON, REMOTE, Refused, Session
from plyground.tui._store import Store

BACK, AGAIN = "back", "again"
_QUESTIONS = {BACK: "asks to take back a move", AGAIN: "offers another game"}
_MAX_MOVE_SECONDS = 1e7
#: What reading a malformed message raises.
MALFORMED = (ValueError, TypeError, LookupError, OverflowError)


def describe(game: Game[Any]) -> Message:
    board, start = game.board, game.board.rewound()
    return {
        "game": board.game,
        "rules": board.rules,
        "cells": start.cells.tolist(),
        "first": int(start.turn),
        "moves": [board.move_name(move) for move in board.moves],
        "seconds": [round(game.times.get(index, 0), 2) for index in range(board.ply)],
        "resigned": game.is_over() and not board.is_over(),
    }


def _seconds(value: Any) -> float:
    return checks.number("seconds", value, 0, _MAX_MOVE_SECONDS)


def rebuild(message: Message) -> Game[Any]:
    """The game that `describe` told of, with every move checked."""
    cells, first, rules = np.array(message["cells"]), message["first"], message["rules"]
    described = GAMES.get(message["game"])
    if described is None or described.players != 2:
        raise ProtocolError("the game is not one of those for two players")
    game = Game.from_board(described.from_cells(cells, first, rules))
    for move, seconds in zip(message["moves"], message["seconds"], strict=True):
        game.push(move, seconds=_seconds(seconds))
    if message["resigned"]:
        game.resign()
    return game


def complaint(error: Exception) -> str:
    text = str(error) if isinstance(error, ValueError) else "a message is malformed"
    return printable(text)[:MAX_REASON_LENGTH]


class NetworkSession(Session):
    """What the host and the guest do alike."""

    _OTHER: str

    def __init__(
        self, link: Link, game: Game[Any], side: Color, store: Store, **options: Any
    ) -> None:
        self._link, self._own, self._other = link, side, Color(-side)
        self._connection: Connection | None = None
        #: Our offer, or the one that we agreed to, until it is settled. We may not move meanwhile.
        self._pending: str | None = None
        self._offered: str | None = None
        seats = {colour: PERSON if colour == side else REMOTE for colour in Color}
        super().__init__(game, seats, store, **options)

    @property
    def connected(self) -> bool:
        return self._connection is not None

    @property
    def awaits_answer(self) -> bool:
        return self._pending is not None

    @property
    def gave_up(self) -> bool:
        """Whether the connection has ended for good."""
        return self._link.closed.is_set()

    def close(self) -> None:
        self._link.close()
        self.poll()
        if self._connection is not None:
            self._connection.close()
        super().close()

    def player_name(self, side: Color) -> str:
        return "You" if side == self._own else "Friend"

    def _hindrance(self) -> str | None:
        if not self.connected:
            return f"the {self._OTHER} is not connected"
        if self.question:
            return f"the {self._OTHER} is waiting for your answer"
        return f"the {self._OTHER} has yet to answer" if self._pending else None

    def obstacle(self) -> str | None:
        return self._hindrance() or super().obstacle()

    def status(self) -> str:
        if self._pending:
            return "Waiting for an answer..."
        if not self.connected and not self.game.is_over():
            return f"Waiting for the {self._OTHER}..."
        return super().status()

    def _clock_runs(self) -> bool:
        return self.connected and super()._clock_runs()

    # What this side does

    def _send(self, kind: str, **fields: Any) -> None:
        if self._connection is not None:
            self._connection.send(kind, **fields)

    def _send_move(self, game: Game[Any], ply: int) -> None:
        name = game.board.move_name(game.moves[ply])
        self._send("move", ply=ply, move=name, seconds=game.times[ply])

    def play(self, move: int | str) -> None:
        ply = self.board.ply
        super().play(move)
        self._send_move(self.game, ply)

    def resign(self) -> None:
        super().resign()
        self._send("resign")

    def pause(self, paused: bool) -> None:
        super().pause(paused)
        self._send("pause", paused=paused)

    def take_back(self) -> None:
        self._last_choice(self.people)
        self._offer(BACK)

    def restart(self) -> None:
        self._offer(AGAIN)

    def _offer(self, offer: str) -> None:
        if offer == self._offered == AGAIN:
            self.answer(True)
            return
        if reason := self._hindrance():
            raise Refused(reason)
        self._await(offer, self._own)
        self._send("offer", offer=offer, ply=self.board.ply)
        self.news.append(f"Asked the {self._OTHER}.")

    def answer(self, agreed: bool) -> None:
        offer = self._offered
        if offer is None:
            raise Refused("nothing was asked")
        self._drop_offers()
        if agreed:
            self._agree(offer)
        else:
            self._send("answer", agreed=False)

    def _await(self, offer: str, asker: Color) -> None:
        self._pending = offer

    def _drop_offers(self) -> None:
        self._pending = self._offered = self.question = None

    def _agree(self, offer: str) -> None:
        raise NotImplementedError

    # What the other side does

    def poll(self) -> bool:
        events = self._link.events
        waiting = events.qsize()
        for _ in range(waiting):
            try:
                event = events.get_nowait()
                self._handle(event)
            except queue.Empty:
                break
            except MALFORMED as error:
                self._turn_away(complaint(error))
        return waiting > 0

    def _handle(self, event: Event) -> None:
        if event.kind == "joined":
            if self._connection is not None:
                self._connection.refuse("someone else joined with the same code")
            self._use(event.connection)
            self.paused = False
            self._joined(event.message)
        elif event.connection is not self._connection:
            return
        elif event.kind == "message":
            self._receive(event.message)
        else:
            self._use(None)
            self._lost(event.message.get("reason"))

    def _use(self, connection: Connection | None) -> None:
        self._bank_time()
        self._drop_offers()
        self._connection = connection

    def _turn_away(self, reason: str) -> None:
        if self._connection is not None:
            self._connection.refuse(reason)
        self._use(None)
        self._lost(reason)

    def _joined(self, greeting: Message) -> None:
        raise NotImplementedError

    def _lost(self, reason: str | None) -> None:
        cause = f"Disconnected: {reason}." if reason else f"The {self._OTHER} is gone."
        self.news.append(f"{cause} The game is kept, and can be rejoined.")

    def _receive(self, message: Message) -> None:
        kind = message["type"]
        if kind in ("move", "resign"):
            if self.game.is_over() or self.board.turn != self._other:
                raise ProtocolError(f"the {self._OTHER} played out of turn")
            if kind == "resign":
                self.game.resign()
                self._changed()
            elif message["ply"] != self.board.ply:
                raise ProtocolError("the two records differ")
            else:
                self.commit(str(message["move"]), _seconds(message["seconds"]))
            self._declined()
        elif kind == "pause":
            super().pause(message["paused"] is True)
        elif kind == "offer":
            self._consider(message["offer"], message["ply"])
        elif kind == "answer":
            self._answered(message["agreed"] is True)
        else:
            raise ProtocolError("a message is of an unknown type")

    def _consider(self, offer: str, ply: int) -> None:
        question = f"The {self._OTHER} {_QUESTIONS[offer]}."
        if ply != self.board.ply:
            return  # It crossed our move, which declines it.
        if self._pending is not None:
            self._answered(offer == self._pending == AGAIN)
            return
        if offer == BACK:
            self._last_choice([self._other])
        self._offered, self.question = offer, question

    def _answered(self, agreed: bool) -> None:
        if not agreed:
            self._declined()

    def _declined(self) -> None:
        if self._pending is not None:
            self.news.append(f"The {self._OTHER} declined.")
        self._drop_offers()


class HostSession(NetworkSession):
    _OTHER = "guest"
    _link: Listener

    def connection_status(self) -> list[str]:
        return [f"Hosting {address_text(self._link.address)}", f"Code {printable(self._link.code)}"]

    def farewell(self) -> str:
        flags = f"--resume --host {address_text(self._link.address)}"
        return super().farewell().replace("--resume", flags)

    def _send_game(self) -> None:
        self._send("game", name=self.name, side=int(self._other), **describe(self.game))

    def _joined(self, greeting: Message) -> None:
        self.news.append("The guest has joined.")
        self._send_game()

    def _agree(self, offer: str) -> None:
        self._carry_out(offer, self._other)

    def _answered(self, agreed: bool) -> None:
        if agreed and self._pending is not None:
            self._carry_out(self._pending, self._own)
        super()._answered(agreed)

    def _carry_out(self, offer: str, asker: Color) -> None:
        self._drop_offers()
        self.paused = False
        if offer == BACK:
            self._rewind(self._last_choice([asker]))
        else:
            Session.restart(self)
        self._send_game()
