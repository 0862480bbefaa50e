"""All that generic code knows of a game."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from plyground._core import Board, Color

if TYPE_CHECKING:
    from types import ModuleType

    from numpy.typing import ArrayLike

    from plyground._base.agent import Agent
    from plyground._base.evaluator import Evaluator, EvaluatorLike
    from plyground._base.game import Game
    from plyground._base.grid import Grid
    from plyground._base.options import Option
    from plyground._base.review import Review
    from plyground._base.svg import Drawing
    from plyground._base.terminal import Terminal


class Description:
    """A game's facts and habits. The defaults suit a game for two, without chance.

    A built-in game registers one instance of its subclass. A game made at run time registers
    nothing: its boards carry their description.
    """

    #: What `board.game`, files and the command line call it.
    name: str
    #: What sentences call it.
    title: str
    board_class: type[Board]
    game_class: Callable[..., Game[Any]]
    #: 1 for a game played for points, or 2 for a zero-sum game between Black and White.
    players = 2
    #: False for a game written in Python. Its moves are the user's own values, searches give its
    #: utilities as they are, and it is played on one thread.
    is_native = True
    #: Whether anything after the start is drawn at random.
    has_chance = False
    #: Whether the first position is dealt from a seed, so that games need no openings.
    has_random_start = False
    #: Which of the optional aids to a search it has, which its Rust `Rules` give.
    has_candidates = has_decisive_moves = has_heavy_playouts = False
    #: The kinds of native evaluator. The first is the default.
    evaluators: tuple[type[Evaluator], ...] = ()
    #: The game's own agents, by their names on the command line.
    agents: Mapping[str, Callable[..., Agent]] = {}

    #: The settings of its board that the command line offers.
    options: tuple[Option, ...] = ()
    #: What a picture of a search tree calls a turn of chance.
    chance_name = "chance"
    #: Whether a finished game has a margin as well as a result, which datasets record.
    has_margin = False
    #: In a game for one, about what a move that scores earns.
    scoring_move_points = 1
    #: The most games in a shard of self-play, unless the user says otherwise.
    max_shard_games = 1000
    #: The length of the match that tests fitted weights.
    test_games = 1000
    #: While tuning, a game for two is drawn after this many moves.
    max_tuning_moves: int | None = None

    # Boards

    def new_board(self, **rules: Any) -> Board:
        """The starting position under these rules, which are those of `board.rules`."""
        return self.board_class(**rules)

    def board_from_flags(self, flags: Mapping[str, Any]) -> Board:
        """The starting position with those of its `options` that are among the flags given."""
        given = (option for option in self.options if flags.get(option.name) is not None)
        return self.new_board(**{o.name: o.convert(flags[o.name]) for o in given})

    def new_game(self, board: Board) -> Game[Any]:
        """A game between people, with the board's moves as its record."""
        return self.game_class(board=board)

    def from_cells(self, cells: ArrayLike, turn: Color, rules: Mapping[str, Any]) -> Board:
        """A position set up on the grid. The cells tell its size."""
        others = {name: value for name, value in dict(rules).items() if name != "size"}
        board: Board = self.board_class.from_array(cells, turn, **others)  # type: ignore[attr-defined]
        return board

    def with_cells(self, board: Any, cells: ArrayLike) -> Board:
        """The board's position with other pieces."""
        return self.from_cells(cells, board.turn, board.rules)

    def reseeded(self, board: Any, seed: int) -> Board:
        """A copy of the board whose chance is drawn from this seed."""
        copy: Board = board.reseeded(seed) if self.has_chance else board.copy()
        return copy

    def rules_key(self, board: Any) -> object:
        """The same for the boards of this game that one native player can serve."""
        return repr(board.rules)

    def followed(self, board: Any, path: list[Any]) -> Board:
        """A copy of the board after the path of a trace's node."""
        after: Board = board.copy()
        after.push_moves(path)
        return after

    def afterstate(self, board: Any, move: Any) -> Board:
        """The position after a move, before any chance."""
        child: Board = board.copy()
        child.push(move)
        return child

    def last_outcomes(self, board: Any) -> list[Any]:
        """The listed outcomes of chance that followed the last move."""
        return []

    def pass_move(self, board: Any) -> int | None:
        """The move of a side that has no other, in a game that has such a move."""
        return None

    def points(self, board: Any) -> int:
        """The score so far, in a game for one."""
        return int(board._payoff)

    def win(self, board: Any) -> float:
        """What a game for two is worth to a side whose opponent resigns or forfeits."""
        return 1.0

    def max_legal_moves(self, board: Any) -> int:
        """No position under the board's rules has more."""
        return int(board.num_actions)

    # Searches

    def default_evaluator(self, board: Any) -> EvaluatorLike | None:
        """What a search of this board uses if it is given no evaluator. None says 0 everywhere."""
        return self._first_evaluator

    def default_depth(self, board: Any) -> int | None:
        """How deep a search with no limit goes, if not as deep as that search usually does."""
        return None

    @functools.cached_property
    def _first_evaluator(self) -> Evaluator:
        if not self.evaluators:
            raise TypeError(f"{self.title} has no default evaluator: give one")
        return self.evaluators[0]()

    def untuned_files(self) -> dict[str, str]:
        """The weights that the shipped ones were tuned from, by what follows "game." in a kind."""
        paths = {k._KIND.partition(".")[2]: k._weights_file(untuned=True) for k in self.evaluators}
        return {name: path for name, path in paths.items() if os.path.exists(path)}

    def moves_to_try(self, board: Any) -> list[Any]:
        """The moves that searches try."""
        moves: list[Any] = board.legal_moves()
        return moves

    def opening_judge(self, board: Any) -> tuple[Agent, int] | None:
        """An agent that tells level openings better than a shallow search, and their length."""
        return None

    def adviser(self, board: Any) -> Agent | None:
        """Suggests moves in a notebook. It must be quick enough to need no thread."""
        return None

    def review(self, board: Any, agent: Agent | None) -> Review | None:
        """The game's own way to judge each position that led to the board, if it has one."""
        return None

    # Interfaces. Each part is imported when it is first used, so that a game loads quickly.

    def label(self, board: Any) -> str:
        """The game in a listing, with the rules that tell it from others."""
        return self.title

    def drawing(
        self, board: Any, overlay: Iterable[str] = (), ending: str | None = None
    ) -> Drawing:
        """The board's picture, under `overlay`. Without a grid it is the board's text.

        `ending` is the status of a game that ended off the board, as by resignation.
        """
        from plyground._base import svg

        if self.grid is not None:
            return self.grid.drawing(board, overlay, ending)
        return svg.captioned(svg.preformatted(str(board)), ending or self.status(board))

    def status(self, board: Any) -> str:
        """Whose turn it is, or how the game ended."""
        if self.grid is not None:
            return self.grid.status(board)
        if not board.is_over():
            return f"{board.turn.name.title()} to move"
        utility = board._payoff
        ending = f"{'Black' if utility > 0 else 'White'} has won" if utility else "Draw"
        return ending if utility in (1, 0, -1) else f"{ending}: utility {utility:.10g}"

    @property
    def grid(self) -> Grid | None:
        """Its cells and how they are drawn, if it is played on a grid."""
        return None

    @property
    def terminal(self) -> Terminal | None:
        """Its words, levels and screen, if `plyground play` offers it."""
        return None

    @property
    def trainer(self) -> ModuleType | None:
        """What `plyground retrain` runs for its engine: a module laid out as a command is."""
        return None
