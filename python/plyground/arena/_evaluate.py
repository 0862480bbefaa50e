"""Measuring an agent at a game for one."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground import _core
from plyground._base import batches, board_checks
from plyground._base.agent import usable_threads
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._support import checks, files
from plyground._support.distribute import Executor
from plyground._support.text import counted, printable
from plyground.agents import AgentLike, agent_name
from plyground.arena import _checkpoint, _playing, _statistics
from plyground.arena._playing import Pairing, Record


class Evaluation(_playing.PlayedGames):
    """How an agent did over many single-player games.

    Attributes:
        name: The agent's name.
        scores: The final score of each game.
        turns: The moves made in each game.
        truncated: For each game, whether `max_turns` cut it short.
        forfeits: The games that the agent gave up. Their "Termination" headers say why.
        mean_score: The mean of `scores`.
        score_interval: Its 95% interval; None after a single game.
        mean_turns: The mean of `turns`.
        turns_interval: Its 95% interval; None after a single game.
        seconds_per_move: The mean thinking time.
        nodes_per_move: The mean number of nodes; 0 for a Python agent.
    """

    def __init__(
        self, name: str, pairings: list[Pairing], records: list[Record], seed: int, /
    ) -> None:
        self._pairings, self._records, self._seed = pairings, records, seed
        self.name = name
        self.scores: NDArray[np.int64] = np.array([r.payoff for r in records], dtype=np.int64)
        self.turns: NDArray[np.int64] = np.array([len(r.moves) for r in records], dtype=np.int64)
        self.truncated: NDArray[np.bool_] = np.array([not r.finished for r in records])
        self.forfeits = sum(record.forfeit is not None for record in records)
        step = describe(pairings[0].board).scoring_move_points
        self.mean_score = float(self.scores.mean())
        self.score_interval = self._interval(self.scores, step)
        self.mean_turns = float(self.turns.mean())
        self.turns_interval = self._interval(self.turns, 1)
        if self.turns_interval and self.truncated.any():
            low, high = self.turns_interval
            self.turns_interval = low, min(high, float(self.turns.max()))
        moves = max(1, int(self.turns.sum()))
        self.seconds_per_move = sum(sum(record.seconds) for record in records) / moves
        self.nodes_per_move = sum(record.nodes[0] for record in records) / moves

    def _interval(self, values: NDArray[np.int64], step: float) -> tuple[float, float] | None:
        sample = _statistics.Sample(values, float(self.truncated.mean()), step)
        return sample.interval() if len(values) > 1 else None

    @functools.cached_property
    def games(self) -> list[Game[Any]]:
        """Every game. Its board's `seed` and its moves replay it."""
        played = zip(self._pairings, self._records, strict=True)
        return [_playing.to_game(*game, [self.name], self._seed) for game in played]

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data for JSON, with each game as its list of move names."""
        figures = {
            name: value.tolist() if isinstance(value, np.ndarray) else value
            for name, value in vars(self).items()
            if not name.startswith("_")
        }
        return {**figures, "games": [_playing.move_names(game) for game in self.games]}

    def _title(self) -> str:
        cut = f", {self.truncated.sum()} cut short by max_turns" if self.truncated.any() else ""
        cut += f", {self.forfeits} forfeited" if self.forfeits else ""
        time = _playing.duration(self.seconds_per_move)
        return (
            f"{printable(self.name)}, {counted(len(self.scores), 'game')}{cut}\n"
            f"{time} and {self.nodes_per_move:,.0f} nodes a move"
        )

    def _rows(self) -> list[list[str]]:
        rows = [["", "mean", "95% interval", "median", "least", "most"]]
        for label, values, interval in (
            ("score", self.scores, self.score_interval),
            ("turns", self.turns, self.turns_interval),
        ):
            span = "-" if interval is None else f"{interval[0]:,.1f} to {interval[1]:,.1f}"
            spread = [f"{figure:,.0f}" for figure in np.quantile(values, [0.5, 0, 1])]
            rows.append([label, f"{values.mean():,.1f}", span, *spread])
        return rows


def evaluate(
    agent: AgentLike,
    board: _core.Board,
    games: int = 100,
    *,
    seed: int = 0,
    max_turns: int | None = None,
    batch: int = 1,
    checkpoint: files.StrPath | None = None,
    tag: str | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> Evaluation:
    """Plays single-player games, each dealt afresh from `seed` with the options of `board`.

    A game stops after `max_turns` moves, if that is given. Two agents evaluated with one seed get
    the same deals. The arguments from `batch` on are those of `match`.
    """
    if describe(board_checks.board(board)).players == 2:
        why = "" if describe(board).is_native else ", as a game written in Python has two sides"
        raise TypeError(f"evaluate is for games with one player: use match for {board.game}{why}")
    seed, options = checks.seed(seed), board_checks.start(board)
    count = checks.integer("games", games, 1, _playing.MAX_GAMES)
    pairings = [Pairing(options, [], 0, 0, number) for number in range(count)]
    limit, batch = checks.optional_integer("max_turns", max_turns, 1), batches.checked(batch)
    _playing.check_players([agent], options, executor)
    name, threads = agent_name(agent), usable_threads(board, threads)
    settings = {"games": count, "max_turns": limit}
    with _checkpoint.opened(
        checkpoint, tag, "evaluate", [agent], [name], options, None, seed, **settings
    ) as stored:
        stored.check_games(pairings)
        records = _playing.play(
            [agent],
            pairings,
            seed,
            max_moves=limit,
            threads=threads,
            executor=executor,
            batch=batch,
            progress=progress,
            played=stored.records,
            sink=stored.add,
        )
    return Evaluation(name, pairings, records, seed)
