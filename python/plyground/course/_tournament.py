"""A round-robin between the agent files in a folder."""

import collections
import contextlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from plyground._base import board_checks
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._core import Board, Color
from plyground._support import checks, files
from plyground._support.files import StrPath
from plyground._support.progress import Progress
from plyground._support.text import printable
from plyground.agents import AgentLike
from plyground.arena import RoundRobinResult, _playing, round_robin
from plyground.course._student_agent import GameSource, StudentAgent

#: Each is a Python process of about 40 MB, with four pipes.
_MAX_STUDENTS = 200
_MAX_REASONS_SHOWN = 3
_FORFEIT = "forfeit: "


class ForfeitedGame(NamedTuple):
    """A game that `name` lost by forfeit. `game.board` is the position that it failed on."""

    name: str
    opponent: str
    reason: str
    game: Game[Any]


class TournamentResult(RoundRobinResult):
    """A round-robin's `ratings` and `matches`, and the reasons for its forfeits.

    Attributes:
        forfeits: Every forfeited game, in the order played.
    """

    def __init__(self, result: RoundRobinResult, /) -> None:
        self.ratings, self.matches = result.ratings, result.matches
        self._gaps = result._gaps
        self.forfeits: list[ForfeitedGame] = []
        for match in result.matches.values():
            for game in match.games if any(match.forfeits) else ():
                if ending := game.headers.get("Termination"):
                    black, white = game.headers["Black"], game.headers["White"]
                    names = (black, white) if game.result == Color.WHITE else (white, black)
                    self.forfeits.append(ForfeitedGame(*names, ending.removeprefix(_FORFEIT), game))

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data for JSON, with each game as its list of move names."""
        forfeits = [{**f._asdict(), "game": _playing.move_names(f.game)} for f in self.forfeits]
        return {**super().to_dict(), "forfeits": forfeits}

    def _reasons(self) -> list[str]:
        tallies: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        for forfeit in self.forfeits:
            tallies[forfeit.name][forfeit.reason] += 1
        lines = []
        for name, tally in sorted(tallies.items()):
            shown = tally.most_common(_MAX_REASONS_SHOWN)
            if rest := tally.total() - sum(count for _, count in shown):
                shown.append(("other reasons", rest))
            lines += [f"{name} forfeited {count}: {reason}" for reason, count in shown]
        return lines

    def _title(self) -> str:
        return "\n".join([super()._title(), *self._reasons()])


def _looks_submitted(path: Path) -> bool:
    if path.name[0] in "._":
        return False
    if path.is_dir():  # A package is there to be imported.
        return any(path.glob("*.py")) and not (path / "__init__.py").exists()
    return not {".py", ".ipynb", ".zip"}.isdisjoint(map(str.lower, path.suffixes))


def _agent_files(folder: StrPath, game: GameSource) -> list[Path]:
    paths = sorted(Path(files.local(folder)).iterdir())
    found = [p for p in paths if p.suffix == ".py" and p.name[0] not in "._" and not p.is_dir()]
    if unused := [p.name for p in paths if p not in found and _looks_submitted(p)]:
        checks.warn(f"these do not play, as they are not NAME.py: {printable(', '.join(unused))}")
    # The game's own file may lie among the students', for them to import.
    found = [p for p in found if not (game.module and files.is_same(p, game.module[1]))]
    if not found:
        raise ValueError(f"{folder} holds no agent files: each student's is NAME.py")
    if len(found) > _MAX_STUDENTS:
        raise ValueError(f"{folder} holds {len(found)} agent files: the most is {_MAX_STUDENTS}")
    return found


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
    progress: bool = True,
) -> TournamentResult:
    """Plays every two students against each other, and rates them.

    Each student's file runs in a process of its own. An agent that raises, hangs, crashes or plays
    illegally forfeits that game, with the reason, and the rest go on. One game is played at a time,
    so that no student's clock suffers from another's search.

    **This is not a security sandbox.** The files run with all your rights: they can read, change
    and delete your files and use the network. Run only code that you trust.

    Args:
        folder: Holds a `NAME.py` for each student, which defines `agent`, a callable from a board
            to a move. Files whose names begin with `_` or `.` do not play.
        board: The position that the openings start from.
        games: For each pair: by default 10, or two for each of the given openings.
        seed: Fixes the openings, and seeds `random` and `numpy.random` in each process.
        openings: Boards or games to start from instead.
        time: The seconds allowed for a move. A tenth of a second is added.
        load_time: The seconds allowed for starting Python and running the file.
        baselines: The teacher's own agents, by name. They run in this process, without a clock.
        progress: False hides the progress bar.
    """
    if describe(board_checks.unfinished_board(board)).players == 1:
        raise TypeError(f"a tournament is for two players: {describe(board).title} has one player")
    games = 10 if games is None and openings is None else games
    games, seed = checks.optional_integer("games", games, 1), checks.seed(seed)
    limits = checks.positive("time", time), checks.positive("load_time", load_time)
    if not isinstance(baselines, Mapping | None):
        raise TypeError(f"baselines must map names to agents, not be {type(baselines).__name__}")
    game = GameSource(board)
    students = [StudentAgent(path, game, seed, *limits) for path in _agent_files(folder, game)]
    agents: dict[str, AgentLike] = {student.name: student for student in students}
    for name, agent in (baselines or {}).items():
        checks.function(f"the baseline {name}", agent)
        if agents.setdefault(name, agent) is not agent:
            raise ValueError(f"{name} is the name of both a student and a baseline")
    if len(agents) < 2:
        raise ValueError(f"{folder} holds one agent file: add another, or a baseline")
    with contextlib.ExitStack() as processes:
        with Progress(len(students), "files", enabled=progress) as bar:
            for student in students:
                processes.callback(student.close)
                student.load()
                bar.finish_batch(1)
        played = round_robin(
            agents, board, games, seed=seed, openings=openings, threads=1, progress=progress
        )
    return TournamentResult(played)
