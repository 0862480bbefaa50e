"""A tournament from its arguments to its result."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from plyground._base import board_checks
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._core import Board
from plyground._support import checks, files
from plyground._support.files import StrPath
from plyground._support.progress import Progress, announce, rough_duration
from plyground._support.text import counted, printable
from plyground.agents import AgentLike
from plyground.arena import _checkpoint, _playing, _schedule
from plyground.course import _pages
from plyground.course._running import _games
from plyground.course._running._process import Conditions, GameSource, checked_memory
from plyground.course._submissions import Submission, collected
from plyground.course._tournament import _site, _swiss
from plyground.course._tournament._field import Field
from plyground.course._tournament._formats import Format, Result, RoundRobin, SameDeals, SwissRounds
from plyground.course._tournament._results import TournamentResult

#: Each is a Python process of about 40 MB, for the whole tournament.
_MAX_STUDENTS = 500
_DEFAULT_GAMES, _DEFAULT_SWISS_GAMES = 10, 2
#: The checkpoint, in the folder of the pages.
_CHECKPOINT = "games.jsonl"


@dataclass
class Tournament:
    """The arguments of `tournament`, checked."""

    folder: StrPath
    board: Board
    games: int | None
    _: KW_ONLY
    seed: int
    time: float
    load_time: float
    baselines: Mapping[str, AgentLike]
    swiss: bool
    rounds: int | None
    max_turns: int | None
    memory: int | None
    threads: int | None
    out: StrPath | None
    checkpoint: StrPath | None
    tag: str | None
    openings: Iterable[Board | Game[Any]] | None = None
    progress: bool = True

    def __post_init__(self) -> None:
        game = describe(board_checks.unfinished_board(self.board))
        self.games = checks.optional_integer("games", self.games, 1, _playing.MAX_GAMES)
        self.rounds = checks.optional_integer("rounds", self.rounds, _swiss.MIN_ROUNDS)
        self.swiss = checks.flag("swiss", self.swiss) or self.rounds is not None
        self.time, self._threads = checks.positive("time", self.time), checks.threads(self.threads)
        self._max_moves = _playing.max_moves(self.board, self.max_turns)
        if game.players == 1:
            if self.swiss or self.openings is not None:
                raise ValueError(f"{game.title} has one player, so no Swiss rounds or openings")
            self._max_moves = self._max_moves or _games.DEFAULT_SINGLE_PLAYER_TURNS
        if not isinstance(self.baselines, Mapping):
            kind = type(self.baselines).__name__
            raise TypeError(f"baselines must map names to agents, not be {kind}")
        self.baselines = {str(name): agent for name, agent in self.baselines.items()}
        for name, agent in self.baselines.items():
            checks.function(f"the baseline {name}", agent)
        _playing.check_players(list(self.baselines.values()), self.board, None)
        self._conditions = Conditions(
            GameSource(self.board),
            checks.seed(self.seed),
            checks.positive("load_time", self.load_time),
            checked_memory(self.memory),
        )
        if self.out is not None:
            self.out = _pages.checked_folder(self.out, self.folder)
            self.checkpoint = self.checkpoint or os.path.join(self.out, _CHECKPOINT)
        self.checkpoint = _checkpoint.checked_path(self.checkpoint, self.tag)

    def _entrants(self, until: contextlib.ExitStack) -> list[Submission]:
        # The game's own file may lie among the students', for them to import.
        own = [*self._conditions.game.module[1:], *filter(None, (self.out, self.checkpoint))]
        found = until.enter_context(collected(self.folder, own))
        for absent in (each for each in found if each.problem):
            checks.warn(printable(f"{absent.student} does not play: {absent.problem}"))
        found = [each for each in found if not each.problem]
        if not found:
            raise ValueError(f"{self.folder} holds no agent files, such as NAME.py for a student")
        if len(found) > _MAX_STUDENTS:
            raise ValueError(
                f"{self.folder} holds {len(found)} agents: the most is {_MAX_STUDENTS}"
            )
        if len(found) + len(self.baselines) < describe(self.board).players:
            raise ValueError(f"{self.folder} holds one agent file: add another, or a baseline")
        for name in (each.student for each in found if each.student in self.baselines):
            raise ValueError(f"{name} is the name of both a student and a baseline")
        return found

    def _swiss_rounds(self, players: int) -> int | None:
        rounds = self.rounds or _swiss.default_rounds(players)
        if self.swiss and rounds > _swiss.max_rounds(players):
            checks.warn(f"{players} agents are too few for {rounds} Swiss rounds, so all play all")
            return None
        return rounds if self.swiss else None

    def _format(self, submissions: Sequence[Submission]) -> Format:
        names = [*(each.student for each in submissions), *self.baselines]
        seed, games = self._conditions.seed, self.games
        if describe(self.board).players == 1:
            return SameDeals(board_checks.start(self.board), names, games or _DEFAULT_GAMES, seed)
        rounds = self._swiss_rounds(len(names))
        if games is None and (self.swiss or self.openings is None):
            games = _DEFAULT_SWISS_GAMES if self.swiss else _DEFAULT_GAMES
        games = games and _schedule.even(games)
        board, given = _schedule.checked_starts(
            self.board, self.openings, games and games * (rounds or 1)
        )
        threads = None if describe(board).is_native else 1
        shared = board, names, _schedule.length(games, given), seed, given, threads, self.progress
        return RoundRobin(*shared) if rounds is None else SwissRounds(*shared, rounds)

    def _estimate(self, format: Format, students: int, played: int) -> str:
        games, players = format.matches * format.games, describe(self.board).players
        checks.integer("the number of games", games, 1, _playing.MAX_GAMES)
        moves = (
            self._max_moves
            if players == 1
            else _games.moves_per_game(format.board, self._max_moves)
        )
        at_once = min(self._threads, len(format.names) // players)
        seconds = (
            (games - played) * (moves or 0) * self.time * students / len(format.names) / at_once
        )
        left = f", of which {played:,} are already played" * bool(played)
        return (
            f"{format}: {counted(games, 'game')}{left}, {at_once} at a time. If every student uses "
            f"{self.time:g} s a move, that takes {rough_duration(seconds)}."
        )

    def estimate(self) -> str:
        """How long it would take. It runs no student's code, and writes nothing."""
        with contextlib.ExitStack() as until:
            submissions = self._entrants(until)
            return self._estimate(self._format(submissions), len(submissions), 0)

    def _stored(
        self, format: Format, submissions: Sequence[Submission]
    ) -> contextlib.AbstractContextManager[_checkpoint.Checkpoint]:
        if self.out is not None:
            os.makedirs(self.out, exist_ok=True)
        settings = {
            "games": format.games,
            "rounds": format.rounds if isinstance(format, SwissRounds) else None,
            "time": self.time,
            "max_turns": self._max_moves,
            **{f"the code of {each.student}": each.digest() for each in submissions},
        }
        return _checkpoint.opened(
            self.checkpoint,
            self.tag if self.checkpoint else None,
            "tournament",
            list(self.baselines.values()),
            list(self.baselines),
            format.board,
            format.given if isinstance(format, RoundRobin) else None,
            format.seed,
            **settings,
        )

    def play(self, say: Callable[[str], object]) -> Result:
        """`say` is given the estimate before any student's code runs."""
        with contextlib.ExitStack() as until:
            submissions = self._entrants(until)
            format = self._format(submissions)
            stored = until.enter_context(self._stored(format, submissions))
            say(self._estimate(format, len(submissions), len(stored.numbered)))
            field = Field(submissions, self.baselines, self.time, self._conditions, self._threads)
            field.load(until, self.progress)
            with Progress(format.matches * format.games, "games", enabled=self.progress) as bar:
                bar.finish_batch(len(stored.numbered))
                play = functools.partial(
                    field.play, max_moves=self._max_moves, stored=stored, bar=bar
                )
                result = format.play(play, stored)
            if describe(self.board).players == 2:
                _playing.report_endless(list(stored.numbered.values()), self.max_turns)
            field.report_unused()
        if self.out is not None:
            _site.write(result, self.board, files.local(self.out), self.progress)
        return result


def tournament(
    folder: StrPath,
    board: Board,
    games: int | None = None,
    *,
    seed: int = 0,
    openings: Iterable[Board | Game[Any]] | None = None,
    time: float = 1.0,
    load_time: float = 30.0,
    baselines: Mapping[str, AgentLike] | None = None,
    swiss: bool = False,
    rounds: int | None = None,
    max_turns: int | None = None,
    memory: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    checkpoint: StrPath | None = None,
    tag: str | None = None,
    progress: bool = True,
) -> TournamentResult | Any:  # With `Any`, a type checker also lets a game for one pass.
    """Plays a class's agents against each other, and rates them.

    Each student's code runs in a process of its own. An agent that raises, hangs, crashes or plays
    illegally forfeits that game, with the reason, and the rest go on. The result is a
    `TournamentResult`, or for a game for one a `SinglePlayerTournamentResult`.

    **This is not a security sandbox.** The files run with all your rights: they can read, change
    and delete your files and use the network. Run only code that you trust.

    Args:
        folder: A folder or a zip with a script, notebook, zip or folder for each student. It
            defines `agent`, a callable from a board to a move.
        board: The position that the openings start from.
        games: For each pair: by default 10, or two for each of the given openings, or two in
            Swiss rounds. In a game for one it is for each agent.
        seed: Fixes the openings, and seeds `random` and `numpy.random` before each game.
        openings: Boards or games to start from instead.
        time: The seconds allowed for a move. A tenth of a second is added.
        load_time: The seconds allowed for running a student's file.
        baselines: The teacher's own agents, by name. They run in this process, without a clock.
        swiss: Pairs agents with like scores, round by round, where otherwise all play all.
        rounds: How many Swiss rounds: by default two more than a knockout would have.
        max_turns: Ends a game after this many moves: by default 500 in a game for one.
        memory: The megabytes that each student may use. Only Linux enforces it.
        threads: How many games are played at once: by default one for each core.
        out: A folder for the leaderboard and the replays, which also holds the checkpoint.
        checkpoint: A file that records each game as it ends. The same call resumes from it.
        tag: Your name for this version of the baselines' Python code.
        progress: False hides the estimate of the time and the progress bar.
    """
    arguments: dict[str, Any] = locals() | {"baselines": {} if baselines is None else baselines}
    return Tournament(**arguments).play(functools.partial(announce, enabled=progress))
