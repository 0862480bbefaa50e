"""The sequential probability ratio test: a match that ends once its result is clear."""

import contextlib
import itertools
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from plyground import _core
from plyground._base import batches
from plyground._base.agent import usable_threads
from plyground._base.game import Game
from plyground._support import checks, files
from plyground._support.distribute import Executor
from plyground._support.progress import Progress
from plyground._support.text import counted
from plyground.agents import AgentLike
from plyground.arena import _checkpoint, _match, _openings, _playing, _schedule
from plyground.arena._likelihood import Decision, Hypotheses
from plyground.arena._match import MatchResult
from plyground.arena._openings import Start
from plyground.arena._playing import Pairing, Record
from plyground.arena._schedule import OpeningKey

#: Without `games`, a test gives up after this many pairs running that cannot bring it to an end.
_MAX_IDLE_PAIRS = 1000
_TIE = 2


class _Ended(Exception):
    """Stops the games that are still being played."""


class _Test:
    """The evidence so far. It takes the games in order, so it ends alike wherever they are played.

    Attributes:
        pairings: The games handed out, which run ahead of `records`.
        keys: The opening of each pair of them.
        llrs: The ratio after each pair.
        obstacle: Why more games would be of no use, once that is so.
    """

    def __init__(self, hypotheses: Hypotheses, *, gives_up: bool) -> None:
        self.hypotheses, self._gives_up = hypotheses, gives_up
        self.pairings: list[Pairing] = []
        self.keys: list[OpeningKey] = []
        self.records: list[Record] = []
        self.pentanomial, self.llr, self.llrs = [0] * 5, 0.0, array("d")
        self.decision: Decision | None = None
        self.obstacle: str | None = None
        self._trials, self._replays = _schedule.Trials(), 0

    def schedule(self, openings: Iterable[tuple[Start, OpeningKey]]) -> Iterator[Pairing]:
        for (board, line), key in openings:
            self.keys.append(key)
            for black in (0, 1):
                self.pairings.append(Pairing(board, line, black, 1 - black, len(self.pairings)))
                yield self.pairings[-1]

    def add(self, record: Record) -> None:
        """Takes the next game, and raises `_Ended` if it is the last."""
        self.records.append(record)
        if len(self.records) % 2:
            return
        key, courses = self.keys[len(self.llrs)], map(_schedule.course, self.records[-2:])
        new_trials = self._trials.add(key, tuple(courses))
        for pair in new_trials:
            first, second = map(_playing.outcome, self.records[2 * pair : 2 * pair + 2])
            self.pentanomial[_TIE + first - second] += 1
        if new_trials:
            self.llr = self.hypotheses.llr(self.pentanomial)
        self._replays = 0 if new_trials else self._replays + 1
        self.llrs.append(self.llr)
        self.decision = self.hypotheses.decision(self.llr)
        if self.decision is None and self._gives_up:
            self.obstacle = self._obstacle()
        if self.decision or self.obstacle:
            raise _Ended

    def _obstacle(self) -> str | None:
        trials = sum(self.pentanomial)
        if self._replays >= max(_MAX_IDLE_PAIRS, trials):
            return "the agents only replay their games: give them more openings, or randomness"
        if trials == self.pentanomial[_TIE] == _MAX_IDLE_PAIRS:
            ties = [_playing.MAX_GAMES // 2 * (score == _TIE) for score in range(5)]
            if self.hypotheses.decision(self.hypotheses.llr(ties)) is None:
                return "every pair ties, which is midway between elo0 and elo1"
        return None

    def __str__(self) -> str:
        lower, upper = self.hypotheses.bounds
        return f"LLR {self.llr:+.2f} (bounds {lower:+.2f} and {upper:+.2f})"


class SprtResult(MatchResult):
    """The outcome of `sprt`: a `MatchResult` of the games up to the decision, and these.

    Attributes:
        decision: "H1" if a's lead is `elo1` rather than `elo0`, "H0" if the reverse, or None if
            the games ran out first.
        llr: The log-likelihood ratio of H1 to H0, after the last pair.
        bounds: The ratios at which H0 and H1 are accepted.
        pentanomial: How many pairs gave a 0, 0.5, 1, 1.5 and 2 points. Replays are left out.
        elo0: a's lead under H0.
        elo1: Its lead under H1.
        alpha: The chance of accepting H1 where H0 is true.
        beta: The chance of accepting H0 where H1 is true.
        model: The scale of the two leads: "logistic" or "normalized".
    """

    def __init__(self, names: Sequence[str], test: _Test, seed: int, /) -> None:
        pairings, keys = test.pairings[: len(test.records)], test.keys[: len(test.llrs)]
        super().__init__(names, pairings, test.records, seed, keys)
        self.decision, self.llr, self._llrs = test.decision, test.llr, test.llrs
        self.bounds, self.pentanomial = test.hypotheses.bounds, tuple(test.pentanomial)
        self.elo0, self.elo1, self.alpha, self.beta, self.model = test.hypotheses

    def _leads(self) -> tuple[str, str]:
        unit = "Elo" if self.model == "logistic" else "normalized Elo"
        return f"{self.elo0:+g} {unit}", f"{self.elo1:+g} {unit}"

    def _title(self) -> str:
        h0, h1 = self._leads()
        verdict = {
            "H0": f"H0 accepted: a lead of {h0} rather than {h1}",
            "H1": f"H1 accepted: a lead of {h1} rather than {h0}",
            None: f"No decision between a lead of {h0} and {h1}",
        }[self.decision]
        return (
            f"{super()._title()}\n{verdict}\n"
            f"LLR {self.llr:+.2f} (bounds {self.bounds[0]:+.2f} and {self.bounds[1]:+.2f}), "
            f"pairs with 0 to 2 points {list(self.pentanomial)}"
        )


def _report(test: _Test, max_turns: int | None) -> None:
    games, trials = len(test.records), sum(test.pentanomial)
    _playing.report_endless(test.records, max_turns)
    if test.obstacle:
        checks.warn(f"the test gave up after {games:,} games, as {test.obstacle}")
    elif 2 * trials < games:
        checks.warn(
            f"the test counts only {counted(trials, 'pair')} of the {games // 2:,}, as the rest "
            "replay others or start from their symmetries: give more openings"
        )


def sprt(
    a: AgentLike,
    b: AgentLike,
    board: _core.Board,
    elo0: float = 0,
    elo1: float = 10,
    alpha: float = 0.05,
    beta: float = 0.05,
    *,
    games: int | None = None,
    model: Literal["logistic", "normalized"] = "logistic",
    seed: int = 0,
    openings: Iterable[_core.Board | Game[Any]] | None = None,
    max_turns: int | None = None,
    names: Sequence[str] | None = None,
    batch: int = 1,
    checkpoint: files.StrPath | None = None,
    tag: str | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> SprtResult:
    """Plays pairs of games until it is clear whether `a` leads `b` by `elo1` or by `elo0`.

    This is the pentanomial sequential probability ratio test of fishtest and fastchess. It stops at
    the first pair that takes the log-likelihood ratio past a bound, on any threads, batch or
    executor. The arguments from `seed` on are those of `match`.

    Args:
        a: The agent on trial.
        b: Its opponent.
        board: The position that openings start from. They are drawn as they are needed.
        elo0: The lead under the hypothesis H0.
        elo1: The greater lead under H1. Halving the gap takes four times the games.
        alpha: The chance of accepting H1 where H0 is true.
        beta: The chance of accepting H0 where H1 is true.
        games: The most to play: by default a million, or two for each of the given openings. A
            checkpoint may be resumed with more.
        model: "logistic" is the Elo that matches report. "normalized" is fastchess's default, in
            which the length of a test does not depend on how often games are drawn.
    """
    hypotheses, seed = Hypotheses.checked(elo0, elo1, alpha, beta, model), checks.seed(seed)
    _openings.require_two_players(board)
    _playing.check_players([a, b], board, executor)
    names, batch = _match.checked_names(names, a, b), batches.checked(batch)
    limit, threads = _playing.max_moves(board, max_turns), usable_threads(board, threads)
    games = checks.optional_integer("games", games, 2, _playing.MAX_GAMES)
    if games is not None and games % 2:
        checks.warn(f"games are played in pairs, so games={games} is {games - 1}")
        games -= 1
    board, given = _schedule.checked_starts(board, openings, games)
    pairs = games // 2 if games else len(given) if given else _playing.MAX_GAMES // 2
    test, options = _Test(hypotheses, gives_up=games is None), hypotheses._asdict()
    with (
        Progress(games, "games", enabled=progress) as bar,
        _checkpoint.opened(
            checkpoint, tag, "sprt", [a, b], names, board, given, seed, max_turns=limit, **options
        ) as stored,
        contextlib.suppress(_Ended),
    ):

        def keep(record: Record) -> None:
            stored.add(record)
            test.add(record)

        starts = _schedule.endless(board, seed, given, threads, stored)
        pairings = test.schedule(itertools.islice(starts, pairs))
        for record, pairing in zip(stored.records, pairings, strict=False):
            stored.check_game(pairing)
            test.add(record)
        bar.note = test
        bar.finish_batch(len(test.records))
        _playing.play_each(
            [a, b],
            pairings,
            seed,
            keep,
            bar,
            max_moves=limit,
            threads=threads,
            executor=executor,
            batch=batch,
        )
    _report(test, max_turns)
    result = SprtResult(names, test, seed)
    result._settings = [_match.built_in_settings(agent) for agent in (a, b)]
    return result
