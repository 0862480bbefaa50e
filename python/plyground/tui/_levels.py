"""The computer's levels. `benchmarks/ladders.py` shows that each beats the one below."""

from plyground._base.registry import describe
from plyground._base.terminal import RANDOM_LEVEL, Level, Terminal
from plyground._core import Board
from plyground.agents import AgentLike, Random
from plyground.protocols._specs import AGENT_NAMES, parse_agent
from plyground.tui._games import is_python_game, terminal_of

#: The default is the third level, or the next that suits the rules, or else the strongest.
_DEFAULT_RUNG = 2


def levels(board: Board) -> list[Level]:
    """The levels that can play under this board's rules."""
    game = terminal_of(board)
    return [level for level in game.levels if game.requirement(level, board) is None]


def default_level(board: Board) -> str:
    stronger = terminal_of(board).levels[_DEFAULT_RUNG:]
    suitable = (level.name for level in levels(board) if level in stronger)
    return next(suitable, hint_level(board))


def hint_level(board: Board) -> str:
    return terminal_of(board).levels[-1].name


def find_level(text: str, game: Terminal) -> Level | None:
    """The level with this name or number, if there is one."""
    for number, level in enumerate(game.levels, 1):
        if text.strip().lower() in (level.name, str(number)):
            return level
    return None


def make_agent(text: str, board: Board, seed: int = 0) -> AgentLike:
    """The agent for a level's name or number, or for any agent's description."""
    level = find_level(text, terminal_of(board))
    if level is None:
        if ":" not in text and text.strip().lower() not in AGENT_NAMES:
            names = ", ".join(level.name for level in terminal_of(board).levels)
            raise ValueError(
                f"unknown level {text!r}: choose from {names}, their numbers from 1, "
                "or an agent such as module:callable"
            )
        return parse_agent(text, describe(board))
    game = terminal_of(board)
    if requirement := game.requirement(level, board):
        raise ValueError(f"the {level.name} level needs {requirement}")
    if level is RANDOM_LEVEL:
        return Random(seed)
    # Levels that search at random would otherwise play the same game every time.
    seeding = f",seed={seed}" if is_python_game(board) else ""
    return parse_agent(game.agent(level, board) + seeding, describe(board))
