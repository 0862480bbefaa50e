"""The agents of a tournament, and the running of their games."""

import contextlib
import functools
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from plyground._base.agent import calls_python
from plyground._core import Board
from plyground._support import checks, processes
from plyground._support.progress import Progress
from plyground._support.text import printable
from plyground.agents import AgentLike
from plyground.arena._checkpoint import Checkpoint
from plyground.arena._playing import Pairing, Record
from plyground.course._running import _games, _jobs, _moves
from plyground.course._running._jobs import Job
from plyground.course._running._process import Conditions
from plyground.course._running._student import Student
from plyground.course._submissions import Submission

#: A match's games, by their numbers in the checkpoint.
Games = Mapping[int, Pairing]


class _Baseline:
    """The teacher's Python code forfeits as a student's does, so the tournament is not lost."""

    def __init__(self, name: str, agent: AgentLike) -> None:
        self.name, self._agent = name, agent

    def __call__(self, board: Board) -> Any:
        return _moves.legal_move(self._agent, board)


class Field:
    """The students, and after them the baselines."""

    def __init__(
        self,
        submissions: Sequence[Submission],
        baselines: Mapping[str, AgentLike],
        seconds: float,
        conditions: Conditions,
        threads: int,
    ) -> None:
        self._students = [Student(submission, conditions) for submission in submissions]
        self._agents = [each.agent("agent", seconds, in_place=True) for each in self._students]
        self._players: list[AgentLike] = [*self._agents]
        self._players += [_Baseline(n, a) if calls_python(a) else a for n, a in baselines.items()]
        self.names = [*(submission.student for submission in submissions), *baselines]
        self._conditions, self._threads = conditions, threads
        self._lock = threading.Lock()

    def load(self, until: contextlib.ExitStack, progress: bool) -> None:
        processes.allow_processes(len(self._agents))
        with Progress(len(self._agents), "files", enabled=progress) as bar:

            def load(index: int) -> None:
                self._agents[index].load()
                with self._lock:
                    bar.finish_batch(1)

            for agent in self._agents:
                until.enter_context(agent)
            jobs = [Job(functools.partial(load, index)) for index in range(len(self._agents))]
            _jobs.run(jobs, self._threads, self._conditions.stop)

    def play(
        self, matches: Sequence[Games], max_moves: int | None, stored: Checkpoint, bar: Progress
    ) -> list[list[Record]]:
        """The records of each match. An agent plays its matches in order, one game at a time."""

        def play_match(games: Games) -> None:
            for number, pairing in games.items():
                if number not in stored.numbered:
                    record = _games.play(self._players, pairing, max_moves, self._conditions)
                    with self._lock:
                        stored.add(record, number)
                        stored.numbered[number] = record
                        bar.finish_batch(1)

        jobs = []
        for games in matches:
            first = next(iter(games.values()))
            # A built-in agent keeps nothing between games, so it can play several at once.
            needs = {
                side for side in (first.black, first.white) if calls_python(self._players[side])
            }
            is_teachers = any(isinstance(self._players[side], _Baseline) for side in needs)
            jobs.append(Job(functools.partial(play_match, games), needs, is_teachers))
        _jobs.run(jobs, self._threads, self._conditions.stop)
        return [[stored.numbered[number] for number in games] for games in matches]

    def report_unused(self) -> None:
        for student, agent in zip(self._students, self._agents, strict=True):
            if agent.load_fault is None and (unused := student.submission.unused(student.opened)):
                checks.warn(printable(f"{agent.name}: not used: {', '.join(unused)}"))
