"""What the menu and the flags choose, and the session that comes of it."""

import contextlib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from plyground import formats
from plyground._base import registry
from plyground._base.game import Game
from plyground._core import Board, Color
from plyground._support import checks
from plyground._support.text import shortened
from plyground.tui import _levels, _link
from plyground.tui._games import GAMES, TITLES, is_for_one, terminal
from plyground.tui._guest import GUEST_SUFFIX, GuestSession
from plyground.tui._network import HostSession
from plyground.tui._session import PERSON, REMOTE, Session, deal, fresh_seed, seat_header
from plyground.tui._store import Store


@dataclass
class Choices:
    """Each attribute is the flag of that name. None leaves it to the default or the saved game."""

    game: str | None = None
    players: str | None = None
    colour: str | None = None
    level: str | None = None
    black: str | None = None
    white: str | None = None
    hint: str | None = None
    seed: int | None = None
    host: str | None = None
    join: str | None = None
    code: str | None = None
    #: A file, or "" for the last unfinished game.
    resume: str | None = None
    mute: bool = False
    hide_flips: bool = False
    #: The flags that are settings of a board.
    options: dict[str, Any] = field(default_factory=dict)
    #: The first position of a game written in Python, which is no flag.
    start: Board | None = None

    @classmethod
    def of(cls, game: str | None = None, **flags: Any) -> Self:
        """From flags by name. Those that are no attribute go to `options`."""
        own = {each.name: flags.pop(each.name) for each in fields(cls) if each.name in flags}
        return cls(game, **own, options=flags)

    def board(self) -> Board:
        """The starting position. Options of the other games are ignored."""
        if self.start is not None:
            return deal(self.start, self.seed)
        game = registry.first() if self.game is None else GAMES[self.game]
        board = game.board_from_flags(self.options)
        return deal(board, self.seed) if game.has_chance else board

    def seats(self, board: Board) -> dict[Color, str]:
        level = self.level or _levels.default_level(board)
        if is_for_one(board):
            return {Color.BLACK: level if self.players == "watch" or self.level else PERSON}
        named = {Color.BLACK: self.black, Color.WHITE: self.white}
        # Whoever names the player of just one side means to face it.
        is_white = self.colour == "white" if self.colour else self._names_only_opponent_as_black()
        own = Color.WHITE if is_white else Color.BLACK
        mine = level if self.players == "watch" else PERSON
        theirs = PERSON if self.players == "people" else level
        return {side: named[side] or (mine if side == own else theirs) for side in Color}

    def _names_only_opponent_as_black(self) -> bool:
        return self.black not in (None, PERSON) or (self.black is None and self.white == PERSON)

    def names_players(self) -> bool:
        return any((self.players, self.colour, self.level, self.black, self.white))


def saved_game(path: Path) -> Game[Any]:
    """The last game in a file."""
    games = formats.load(path)
    if not games:
        raise ValueError(f"{path} holds no game")
    if len(games) > 1:
        checks.warn(f"{path} holds {len(games):,} games, and the last one is resumed")
    return games[-1]


def saved_seats(game: Game[Any]) -> dict[Color, str]:
    return {side: game.headers.get(seat_header(side), PERSON) for side in game.players}


def _resumed(choices: Choices, store: Store) -> tuple[Game[Any], dict[Color, str], str | None]:
    """A saved game, its seats, and its name if it is one of the store's."""
    paths = (
        [Path(choices.resume).expanduser()] if choices.resume else store.unfinished(choices.game)
    )
    if not paths:
        raise ValueError("there is no unfinished game to resume")
    if choices.host is not None:
        paths.sort(key=lambda path: path.stem.endswith(GUEST_SUFFIX))
    game, is_ours = saved_game(paths[0]), store.holds(paths[0])
    kind = game.board.game
    if choices.game not in (None, kind):
        raise ValueError(f"{paths[0]} is a game of {kind}, not {choices.game}")
    seats = saved_seats(game)
    if choices.names_players():
        people = [side for side, seat in seats.items() if seat == PERSON]
        keeps_side = len(people) == 1 and not (choices.colour or choices.black or choices.white)
        colour = people[0].name.lower() if keeps_side else choices.colour
        seats = Choices(**{**vars(choices), "colour": colour}).seats(game.board)
    elif not is_ours and choices.host is None:
        for side, seat in seats.items():
            # An agent's description can run any code, so someone else's file may not choose it.
            if seat not in (PERSON, REMOTE) and _levels.find_level(seat, terminal(kind)) is None:
                flag = "level" if is_for_one(game.board) else side.name.lower()
                raise ValueError(
                    f"{paths[0]} names the agent {shortened(repr(seat))}: "
                    f"give it as --{flag} if you trust it"
                )
    return game, seats, paths[0].stem if is_ours else None


def open_session(choices: Choices, store: Store) -> Session:
    """Starts, resumes, hosts or joins the game that was chosen."""
    seed = fresh_seed() if choices.seed is None else checks.seed(choices.seed)
    options: dict[str, Any] = {"hint": choices.hint, "seed": seed}
    with contextlib.ExitStack() as on_failure:
        session: Session
        if choices.join is not None:
            dialler = _link.Dialler(_link.parse_address(choices.join), choices.code or "")
            on_failure.callback(dialler.close)
            session = GuestSession(dialler, store, **options)
            on_failure.callback(session.close)
            if choices.game not in (None, session.board.game):
                raise ValueError(f"the host is playing {session.board.game}, not {choices.game}")
        else:
            if choices.resume is None:
                game = Game.from_board(choices.board())
                seats = choices.seats(game.board)
            else:
                game, seats, options["name"] = _resumed(choices, store)
            if choices.host is None:
                seats = {side: PERSON if seat == REMOTE else seat for side, seat in seats.items()}
                return Session(game, seats, store, **options)
            if len(seats) == 1:
                raise ValueError(f"{TITLES[game.board.game]} has only one player")
            address = _link.parse_address(choices.host, default_host=_link.LOOPBACK)
            listener = _link.Listener(address, choices.code)
            on_failure.callback(listener.close)
            side = next((side for side, seat in seats.items() if seat == PERSON), Color.BLACK)
            session = HostSession(listener, game, side, store, **options)
        on_failure.pop_all()
        return session
