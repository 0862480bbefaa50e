"""The guest's side of a network game, which trusts the host with nothing."""

from typing import Any

from plyground._base.game import Game
from plyground._core import Board, Color
from plyground._support.text import printable
from plyground.tui import _words
from plyground.tui._link import (
    Dialler,
    Message,
    ProtocolError,
    address_text,
)
from plyground.tui._network import AGAIN, BACK, MALFORMED, NetworkSession, complaint, rebuild
from plyground.tui._session import Session, is_pass, mover
from plyground.tui._store import NAME, Store

#: Ends the name of a guest's copy of a game, which may lie beside the host's.
GUEST_SUFFIX = "-guest"


class GuestSession(NetworkSession):
    _OTHER = "host"

    def __init__(self, link: Dialler, store: Store, **options: Any) -> None:
        try:
            game, side = rebuild(link.greeting), Color(link.greeting["side"])
        except MALFORMED as error:
            raise ValueError(f"the host's game is unsound: {complaint(error)}") from None
        #: The offer that we consented to, and the ply that it leads to. It outlasts a drop.
        self._consent: tuple[str, int] | None = None
        self._hosts_name = str(link.greeting.get("name"))
        super().__init__(link, game, side, store, **options)

    def _new_name(self) -> str:
        """The host's name for the game, so that joining again makes no second copy."""
        is_sound = NAME.fullmatch(self._hosts_name)
        return (self._hosts_name if is_sound else super()._new_name()) + GUEST_SUFFIX

    def connection_status(self) -> list[str]:
        return [f"Guest of {printable(address_text(self._link.address))}"]

    def farewell(self) -> str:
        return _words.GOODBYE

    def _await(self, offer: str, asker: Color) -> None:
        super()._await(offer, asker)
        self._consent = (offer, self._last_choice([asker]) if offer == BACK else 0)

    def _agree(self, offer: str) -> None:
        self._await(offer, self._other)
        self._send("answer", agreed=True)

    def _declined(self) -> None:
        self._consent = None
        super()._declined()

    def _joined(self, greeting: Message) -> None:
        self.news.append(f"Joined the game as {_words.side(self._own)}.")
        self._adopt(greeting)

    def _lost(self, reason: str | None) -> None:
        if reason is None:
            self.news.append("The connection dropped. The game is kept; trying to rejoin...")
        else:
            self._link.close()
            super()._lost(reason)

    def _receive(self, message: Message) -> None:
        if message["type"] == "game":
            self._adopt(message)
        else:
            super()._receive(message)

    def _follows(self, ours: Board, theirs: Board) -> bool:
        """Whether the host's board is ours, but for moves that either side has yet to hear of."""
        shared = min(ours.ply, theirs.ply)
        ahead, author = (ours, self._own) if ours.ply > shared else (theirs, self._other)
        return (
            ours.rewound() == theirs.rewound()
            and ours.moves[:shared] == theirs.moves[:shared]
            and all(
                mover(ahead, index) == author or is_pass(ahead, move)
                for index, move in enumerate(ahead.moves[shared:], shared)
            )
        )

    def _adopt(self, message: Message) -> None:
        """Takes on the host's record if it is the expected one, and resends what it lacks."""
        theirs, ours = rebuild(message), self.game
        self._hosts_name = str(message.get("name"))
        consent, self._consent = self._consent, None
        self._drop_offers()
        self.paused = False
        resigned_for_us = message["resigned"] and theirs.board.turn == self._own
        if message["side"] != self._own or (resigned_for_us and theirs.result != ours.result):
            raise ProtocolError("the host's game is not the one that was being played")
        expected = None if consent is None else self.board.rewound(consent[1])
        if (
            consent is not None
            and expected is not None
            and theirs.board.ply >= expected.ply
            and self._follows(expected, theirs.board)
        ):
            if consent[0] == AGAIN:
                Session.restart(self)
            else:
                self._rewind(expected.ply)
        elif not self._follows(self.board, theirs.board):
            raise ProtocolError("the host's game is not the one that was being played")
        self._reconcile(theirs)

    def _reconcile(self, theirs: Game[Any]) -> None:
        ours = self.game
        for ply in range(theirs.board.ply, ours.board.ply):
            if not is_pass(ours.board, ours.moves[ply]):
                self._send_move(ours, ply)
        if ours.is_over() and not ours.board.is_over() and not theirs.is_over():
            self._send("resign")
        while (ply := ours.board.ply) < theirs.board.ply:
            self.commit(theirs.moves[ply], theirs.times[ply])
        if theirs.is_over() and not ours.is_over():
            ours.resign()
            self._changed()
