"""A tournament's leaderboard, as pages that open from a disk or from any web server."""

import collections
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._core import Board, Color
from plyground._support.progress import Progress
from plyground._support.text import counted
from plyground.arena import _playing
from plyground.course import _pages
from plyground.course._running._games import tallied
from plyground.course._tournament import _replay
from plyground.course._tournament._formats import Result
from plyground.course._tournament._results import SinglePlayerTournamentResult, TournamentResult

_REPLAYS = "games"


class _Page(NamedTuple):
    """The replays of a match, or of one agent's games for one."""

    names: tuple[str, ...]
    played: Any

    def games(self) -> Iterator[Game[Any]]:
        """Made afresh, since a result that kept the games of a large class would fill memory."""
        played = self.played
        names = getattr(played, "_all_names", self.names)
        for pairing, record in zip(played._pairings, played._records, strict=True):
            yield _playing.to_game(pairing, record, names, played._seed)

    def forfeits(self) -> Iterator[tuple[int, str, str]]:
        """The game's number, the name and the reason of each."""
        for game, record in enumerate(self.played._records):
            for color, reason in record.forfeits().items():
                yield (
                    game + 1,
                    self.names[(game + (color == Color.WHITE)) % len(self.names)],
                    reason,
                )

    def captions(self, games: Iterable[Game[Any]]) -> Iterator[str]:
        forfeits = collections.defaultdict(list)
        for number, name, reason in self.forfeits():
            forfeits[number].append(f"{name} forfeited: {reason}")
        for number, game in enumerate(games, 1):
            description, headers = describe(game.board), game.headers
            if description.players == 1:
                words = [counted(description.points(game.board), "point"), *forfeits[number]]
            else:
                ending = headers.get("Termination") or description.status(game.board)
                sides = f"{headers['Black']} has Black, and {headers['White']} White"
                words = [sides, *(forfeits[number] or [ending])]
            yield f"Game {number}: {'. '.join(words)}"


def _address(page: int, game: int | None = None) -> str:
    return f"{_REPLAYS}/{page + 1}.html" + f"#{game}" * bool(game)


def _points(points: float) -> str:
    return (f"{points // 1:g}" if points != 0.5 else "") + "&frac12;" * bool(points % 1)


def _cross_table(result: TournamentResult, labels: dict[str, str]) -> list[str]:
    ranks = {name: rank for rank, name in enumerate(labels, 1)}
    cells: dict[tuple[str, str], str] = {}
    for page, (pair, match) in enumerate(result.matches.items()):
        for side, (name, other) in enumerate((pair, pair[::-1])):
            points = _points(sum(match._points_of(side)))
            shown = f"{points} v {ranks[other]}" if result.rounds else points
            cells[name, other] = _pages.link(_address(page), shown, f"against {other}")
    if result.rounds:
        header = [f"round {number + 1}" for number in range(len(result.rounds))]
        columns = [dict([*pairs, *(pair[::-1] for pair in pairs)]) for pairs in result.rounds]
        words, blank = "the row's points, and then its opponent's rank", "bye"
    else:
        header = list(map(str, ranks.values()))
        columns = [dict.fromkeys(labels, other) for other in labels]
        words, blank = "the row's points against the agent of the column's rank", ""
    rows = (
        [label, *(cells.get((name, opponents.get(name, "")), blank) for opponents in columns)]
        for name, label in labels.items()
    )
    return [
        f"<p>Each cell has {words}. It opens the replays.</p>",
        _pages.table(["agent", *header], rows, "Cross table"),
    ]


def _deal_table(result: SinglePlayerTournamentResult, labels: dict[str, str]) -> list[str]:
    cells = {
        name: [_pages.link(_address(page, n), f"{s:,}") for n, s in enumerate(each.scores, 1)]
        for page, (name, each) in enumerate(result.evaluations.items())
    }
    header = [f"deal {number + 1}" for number in range(len(next(iter(cells.values()))))]
    rows = ([label, *cells[name]] for name, label in labels.items())
    return [
        "<p>Each cell has the row's score on the column's deal. It opens the replay.</p>",
        _pages.table(["agent", *header], rows, "Cross table"),
    ]


def _forfeits(pages: Iterable[_Page]) -> Iterator[str]:
    reasons, examples = collections.defaultdict(list), dict[tuple[str, str], str]()
    for number, page in enumerate(pages):
        for game, name, reason in page.forfeits():
            reasons[name].append(reason)
            examples.setdefault((name, reason), _address(number, game))
    for name in sorted(reasons):
        for reason, count in tallied(reasons[name]):
            games = counted(count, "game")
            shown = (
                _pages.link(examples[name, reason], games) if (name, reason) in examples else games
            )
            yield f"<b>{_pages.text(name)}</b>, {shown}: {_pages.text(reason)}"


def write(result: Result, board: Board, folder: str, progress: bool) -> None:
    header, *body = result._rows()
    labels = {name: f"{rank}. {_pages.text(name)}" for rank, (name, *_) in enumerate(body, 1)}
    if isinstance(result, TournamentResult):
        pages = [_Page(*each) for each in result.matches.items()]
        cross_table = _cross_table(result, labels)
    else:
        pages = [_Page((name,), each) for name, each in result.evaluations.items()]
        cross_table = _deal_table(result, labels)
    ratings = ([labels[name], *figures] for name, *figures in body)
    forfeits = list(_forfeits(pages))
    parts = [
        f"<p>{_pages.text(result._heading())}</p>",
        "<h2>Ratings</h2>",
        _pages.table(header, ratings, "Ratings"),
        "<h2>Cross table</h2>",
        *cross_table,
        "<h2>Forfeits</h2>",
        _pages.listing(forfeits) if forfeits else "<p>Nobody forfeited a game.</p>",
    ]
    _pages.write(Path(folder, "index.html"), f"{describe(board).label(board)}: leaderboard", parts)
    _replay.copy_script(Path(folder, _REPLAYS))
    with Progress(len(pages), "pages", enabled=progress) as bar:
        for number, page in enumerate(pages):
            games = list(page.games())
            captions = list(page.captions(games))
            _replay.write(
                Path(folder, _address(number)), " against ".join(page.names), games, captions
            )
            bar.finish_batch(1)
