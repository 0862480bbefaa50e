"""Any agent's scores and moves for many positions."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground import _core
from plyground._base import batches, board_checks
from plyground._base.agent import (
    AgentLike,
    affordable_batch,
    agent_name,
    is_built_in,
    native_player,
    threads_on,
)
from plyground._base.analysis import Analysis
from plyground._base.evaluator import Evaluator
from plyground._support import checks, distribute
from plyground._support.progress import Progress
from plyground._support.text import counted
from plyground.data._dataset import Dataset

_MAX_POSITIONS = 10**9
_MAX_ARRAY_BYTES = 8 << 30
#: An executor gets about this many tasks, unless that would leave one less than a batch.
_REMOTE_TASKS = 64
#: How many positions a generator is taken to have, for that purpose.
_UNSIZED_POSITIONS = 4096


class _Sparse(NamedTuple):
    """Some entries of a matrix that has a row for each position."""

    rows: NDArray[np.int32]
    columns: NDArray[np.uint16]
    values: NDArray[Any]

    @staticmethod
    def of(rows: Sequence[tuple[int, NDArray[Any], NDArray[Any]]]) -> "_Sparse":
        """From each row's number, its values, and an array that is not zero for those to keep."""
        columns = [kept.nonzero()[0] for _, _, kept in rows]
        values = [row[1][kept] for row, kept in zip(rows, columns, strict=True)]
        numbers = np.repeat([row[0] for row in rows], list(map(len, columns))).astype(np.int32)
        return _Sparse(numbers, np.concatenate(columns).astype(np.uint16), np.concatenate(values))


class _Chunk(NamedTuple):
    """The labels of some positions in a row."""

    scores: NDArray[np.float64]
    moves: NDArray[Any]
    nodes: NDArray[np.int64]
    finished: int
    width: int
    policies: _Sparse | None
    move_scores: _Sparse | None


class Labels:
    """What an agent found, as arrays with a row for each position, in the order given.

    In a game written in Python, moves and columns are places in `all_actions`. Without that,
    `moves` holds your own values, and the columns follow each board's `legal_moves()`.

    Attributes:
        scores: For the mover, on the agent's own scale. NaN in a finished game, and from an agent
            that does not judge positions.
        moves: The move chosen; -1 in a finished game.
        nodes: The positions visited in choosing it.
    """

    def __init__(self, chunks: Sequence[_Chunk], all_moves: bool, /) -> None:
        def joined(name: str, dtype: type) -> NDArray[Any]:
            return np.concatenate([np.empty(0, dtype), *(getattr(c, name) for c in chunks)])

        self.scores: NDArray[np.float64] = joined("scores", np.float64)
        self.moves: NDArray[Any] = joined("moves", np.int64)
        self.nodes: NDArray[np.int64] = joined("nodes", np.int64)
        self._width = max((chunk.width for chunk in chunks), default=0)
        self._policies = [chunk.policies for chunk in chunks]
        self._move_scores = [chunk.move_scores for chunk in chunks] if all_moves else None

    @functools.cached_property
    def move_scores(self) -> NDArray[np.float64] | None:
        """With `all_moves`, a score for each action, and NaN where it is illegal."""
        scores = self._move_scores
        return None if scores is None else self._dense(scores, np.float64(np.nan))

    @functools.cached_property
    def policies(self) -> NDArray[np.float32]:
        """A probability for each action: the search's `policy`, or else 1 for the move chosen."""
        return self._dense(self._policies, np.float32(0))

    def _dense(self, parts: Sequence[_Sparse | None], absent: np.generic) -> NDArray[Any]:
        _check_size(len(self), self._width, absent.itemsize)
        dense = np.full((len(self), self._width), absent)
        for rows, columns, values in filter(None, parts):
            dense[rows, columns] = values
        return dense

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        return f"<Labels of {counted(len(self), 'position')}>"


def _check_size(rows: int, width: int, item_bytes: int) -> None:
    if rows * width * item_bytes > _MAX_ARRAY_BYTES:
        raise ValueError(
            f"{rows:,} rows of {width:,} actions are over the limit of {_MAX_ARRAY_BYTES >> 30} "
            "GiB: label fewer positions at a time"
        )


def _actions(board: _core.Board) -> Sequence[Any] | None:
    """The moves by their numbers, or None if each board numbers its own."""
    if not isinstance(board, _core.RulesBoard):
        return range(board.num_actions)
    return None if getattr(board.rules, "all_actions", None) is None else board._all_actions


def _labelled(
    agent: AgentLike,
    analysis: Analysis,
    boards: list[tuple[_core.Board, int]],
    player: _core.Player | None = None,
    watch: Callable[[int], None] | None = None,
) -> _Chunk:
    (like, first), count = boards[0], len(boards)
    actions, unfinished = _actions(like), [pair for pair in boards if not pair[0].is_over()]
    reports = analysis.reports(player or native_player(agent, like)[0], unfinished, watch)
    scores, nodes = np.full(count, np.nan), np.zeros(count, np.int64)
    moves = np.full(count, -1, object if actions is None else np.int64)
    policies, move_scores, width = [], [], len(actions or ())
    for (board, row), report in zip(unfinished, reports, strict=True):
        listed = actions or board.legal_moves()
        number, width = listed.index(report.action), max(width, len(listed))
        moves[row - first] = report.action if actions is None else number
        scores[row - first], nodes[row - first] = report.score, report.nodes
        if (policy := report.policy) is None:
            policy = np.zeros(len(listed), np.float32)
            policy[number] = 1
        policies.append((row, policy, policy))
        if (scored := report.move_scores) is not None:
            move_scores.append((row, scored, ~np.isnan(scored)))
    sparse = (_Sparse.of(rows) if rows else None for rows in (policies, move_scores))
    return _Chunk(scores, moves, nodes, count - len(unfinished), width, *sparse)


def _boards(positions: Any) -> Iterator[_core.Board]:
    if isinstance(positions, Dataset):
        yield from positions._boards()
        return
    first = None
    for row, board in enumerate(board_checks.copies("positions", positions, _MAX_POSITIONS)):
        rules = board.game, board.rules
        if rules != (first := first or rules):
            raise ValueError(
                f"positions[{row}] is {rules[0]} {rules[1]}, but positions[0] is "
                f"{first[0]} {first[1]}"
            )
        yield board


def _check_agent(agent: AgentLike, all_moves: bool) -> None:
    checks.function("agent", agent)
    if isinstance(agent, Evaluator):
        raise TypeError("agent is an evaluator: give it to a search, as in AlphaBeta(1, evaluator)")
    if all_moves and not is_built_in(agent):
        raise TypeError(
            f"all_moves needs one of the library's own searches, not {agent_name(agent)}: those "
            "take your evaluator or network"
        )


def label(
    positions: Iterable[_core.Board] | Dataset,
    agent: AgentLike,
    *,
    all_moves: bool = False,
    batch: int = batches.USUAL_BATCH,
    threads: int | None = None,
    executor: distribute.Executor | None = None,
    progress: bool = True,
) -> Labels:
    """Has any agent search many positions. No label depends on the batch, threads or executor.

    Args:
        positions: Boards under the same rules, or a `Dataset`, which is read as it goes.
        agent: It meets each position with nothing remembered.
        all_moves: Also searches each legal move alone, within the agent's full limits, for
            `move_scores`.
        batch: How many searches share each call of a network.
        threads: By default all cores, or the calling thread alone if Python code takes part.
        executor: A Dask client or a `concurrent.futures` executor to search on.
        progress: False hides the progress bar.
    """
    all_moves, batch = checks.flag("all_moves", all_moves), batches.checked(batch)
    _check_agent(agent, all_moves)
    distribute.check(executor)
    boards = _boards(positions)
    if (like := next(boards, None)) is None:
        return Labels([], all_moves)
    total = len(positions) if isinstance(positions, Sized) else None
    if all_moves and total:
        _check_size(total, len(_actions(like) or ()), np.float64().itemsize)
    player, seed = native_player(agent, like)
    threads = threads_on(like, [agent], 1 if executor is not None and threads is None else threads)
    batch = affordable_batch([agent], like, batch, threads, batches.USUAL_BATCH)
    analysis, chunks = Analysis(seed, batch, threads, all_moves=all_moves), []
    numbered = zip(itertools.chain([like], boards), itertools.count())
    with Progress(total, "positions", enabled=progress) as bar:
        if executor is None:
            parts = analysis.chunks(numbered, like)
            made = (_labelled(agent, analysis, part, player, bar) for part in parts)
        else:
            parts = analysis.chunks(numbered, like, (total or _UNSIZED_POSITIONS) // _REMOTE_TASKS)
            tasks = ((agent, analysis, part) for part in parts)
            made = distribute.results_in_order(executor, _labelled, tasks, "repeat the call")
        with contextlib.closing(made):
            for chunk in made:
                chunks.append(chunk)
                bar.finish_batch(len(chunk.scores))
    labels = Labels(chunks, all_moves)
    if finished := sum(chunk.finished for chunk in chunks):
        checks.warn(f"the game is over in {counted(finished, 'position')}, so the score is NaN")
    if all_moves and finished < len(labels) and np.isnan(labels.scores).all():
        checks.warn(f"all_moves has no effect: {agent_name(agent)} does not judge positions")
    return labels
