"""The parts of an assignment, and the mark that a student gets for each."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._base.svg import Drawing
from plyground._core import Forfeit
from plyground._support.text import counted
from plyground.agents import AgentLike
from plyground.arena import Evaluation, MatchResult, _playing
from plyground.arena._playing import Pairing, Record
from plyground.course._marking._checks import BuiltInCheck, TeachersCheck
from plyground.course._running import _games
from plyground.course._running._process import NOT_A_REPLY
from plyground.course._running._student import Student, teachers_agent

#: The teacher's opponent has no clock to keep, but it may not hang the marking.
_OPPONENT_SECONDS = 600
_MAX_MESSAGE_LETTERS = 5000


class Mark(NamedTuple):
    #: Of the part's points, from 0 to 1.
    share: float
    message: str
    #: Where it went wrong, as text and as pictures.
    position: str = ""
    drawings: Sequence[Drawing] = ()
    #: What may be a fault in the assignment, for the teacher to look at.
    doubt: str | None = None


def _sentence(words: object) -> str:
    return f"{words}".rstrip(".") + "."


@dataclass(frozen=True)
class Part:
    name: str
    points: float
    #: What the submission calls its function, agent or evaluator.
    function: str
    #: The seconds for the whole check, or for a move.
    time: float

    def mark(self, student: Student) -> Mark:
        raise NotImplementedError

    def earned(self, mark: Mark) -> float:
        return round(self.points * mark.share, 2)


@dataclass(frozen=True)
class CheckPart(Part):
    check: BuiltInCheck | TeachersCheck

    def mark(self, student: Student) -> Mark:
        with contextlib.ExitStack() as until:
            try:
                process = student.start(self.function, until)
            except Forfeit as error:
                return Mark(0, _sentence(f"Your code {error}"))
            try:
                reply = process.ask(self.time, "check", self.check, student.conditions.game.board)
            except Forfeit as error:
                return Mark(0, _sentence(f"The check did not finish: {error}"))
        try:
            message = str(reply["message"])[:_MAX_MESSAGE_LETTERS]
            drawings = [
                Drawing(str(s), float(w), float(h), str(t))
                for s, w, h, t in reply.get("drawings", ())
            ]
            share, position = min(1, max(0, float(reply["share"]))), str(reply.get("position", ""))
        except (KeyError, TypeError, ValueError):
            return Mark(0, _sentence(f"The check did not finish: {NOT_A_REPLY}"))
        return Mark(
            share, message, position, drawings, message if reply.get("is_teachers") else None
        )


def _shown(game: Game[Any], share: float, lines: list[str], words: str) -> Mark:
    lines.append(f"{words}, after the moves: {' '.join(_playing.move_names(game)) or 'none'}")
    drawing = describe(game.board).drawing(game.board)
    return Mark(share, "\n".join(lines), str(game.board), [drawing])


@dataclass(frozen=True)
class PlayPart(Part):
    """Every student plays the same games, as agent 0 of the pairings."""

    #: Given for an evaluator, which a search of this depth uses.
    depth: int | None
    pairings: list[Pairing]
    max_moves: int | None
    #: No points up to the first, and all from the second.
    score: tuple[float, float]
    #: None in a game for one.
    opponent_text: str | None
    #: None if it runs Python code, and so is made afresh for each student, in `folder`.
    opponent: AgentLike | None
    folder: Path

    def _share(self, score: float) -> float:
        low, high = self.score
        return 1.0 if score >= high else 0.0 if score <= low else (score - low) / (high - low)

    def _opponents(self, student: Student, until: contextlib.ExitStack) -> list[AgentLike]:
        if self.opponent_text is None:
            return []
        if self.opponent is not None:
            return [self.opponent]
        made = teachers_agent(
            self.opponent_text, self.folder, _OPPONENT_SECONDS, student.conditions
        )
        return [until.enter_context(made)]

    def mark(self, student: Student) -> Mark:
        with contextlib.ExitStack() as until:
            agent = until.enter_context(student.agent(self.function, self.time, self.depth))
            if agent.load() is None:
                return Mark(0, _sentence(f"Your code {agent.load_fault}"))
            players: list[AgentLike] = [agent, *self._opponents(student, until)]
            records = [
                _games.play(players, p, self.max_moves, student.conditions) for p in self.pairings
            ]
        judged = self._alone if self.opponent_text is None else self._in_match
        return judged(records, student.conditions.seed)

    def _alone(self, records: list[Record], seed: int) -> Mark:
        result, (low, high) = Evaluation("you", self.pairings, records, seed), self.score
        words = (
            f"Your mean score in {counted(len(records), 'game')} of at most {self.max_moves:,} "
            f"moves is {result.mean_score:,.1f}. Points begin above {low:g}, "
            f"and are full from {high:g}."
        )
        reasons = [next(iter(record.forfeits().values()), None) for record in records]
        worst = int(result.scores.argmin())
        return self._explained(self._share(result.mean_score), words, result.games, reasons, worst)

    def _in_match(self, records: list[Record], seed: int) -> Mark:
        result = MatchResult(["you", str(self.opponent_text)], self.pairings, records, seed)
        points, (low, high) = result._points_of(0), self.score
        score = sum(points) / len(points)
        words = (
            f"Against {self.opponent_text} you won {points.count(1)}, drew {points.count(0.5)} and "
            f"lost {points.count(0)}, which is a score of {100 * score:.3g}%. Points begin above "
            f"{100 * low:g}%, and are full from {100 * high:g}%."
        )
        own, others = (
            [record.forfeits().get(side * (-1) ** game) for game, record in enumerate(records)]
            for side in (1, -1)
        )
        mark = self._explained(
            self._share(score), words, result.games, own, points.index(min(points))
        )
        doubt = next(filter(None, others), None)
        return mark._replace(doubt=doubt and f"the opponent forfeited: {doubt}")

    @staticmethod
    def _explained(
        share: float, words: str, games: list[Game[Any]], reasons: list[str | None], worst: int
    ) -> Mark:
        """Shows the first forfeit's position, or short of full marks the worst game's last."""
        tally = _games.tallied(filter(None, reasons))
        lines = [words, *(_sentence(f"You forfeited {counted(n, 'game')}: {r}") for r, n in tally)]
        if tally:
            first = reasons.index(tally[0][0])
            return _shown(
                games[first], share, lines, f"It failed on this position, in game {first + 1}"
            )
        if share == 1:
            return Mark(share, words)
        color = {
            games[worst].headers.get(c): f", in which you had {c}," for c in ("Black", "White")
        }
        return _shown(
            games[worst], share, lines, f"Game {worst + 1}{color.get('you', '')} ended so"
        )
