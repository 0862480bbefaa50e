"""The computer's levels. `benchmarks/ladders.py` shows that each beats the one below."""

from dataclasses import dataclass

from plyground import Board
from plyground.agents import AgentLike, Random
from plyground.protocols._specs import AGENT_NAMES, parse_agent


@dataclass(frozen=True)
class Level:
    name: str
    #: The agent, as the command line writes it.
    agent: str
    about: str
    #: The agent where fewer than five in a row win, which Gomoku's engine does not play.
    for_short_rows: str | None = None

    def suits(self, board: Board) -> bool:
        return not self.agent.startswith("classic") or board.rules["connect"] == 5


_RANDOM = Level("random", "random", "plays anywhere")

#: Weakest first. No level has a time limit, so each is as strong on every machine.
LADDERS = {
    "othello": (
        _RANDOM,
        Level("novice", "stability:level=1", "grabs safe discs, one move ahead"),
        Level("stability", "stability", "the course program that hoards stable discs"),
        Level("history", "history", "the course program that looks seven moves ahead"),
        Level("expert", "engine:depth=4,table_mb=16", "the engine, four moves ahead"),
        Level("master", "engine:depth=8,table_mb=16", "the engine, eight moves ahead"),
        Level(
            "champion", "engine:depth=14,table_mb=64", "the engine, perfect from 22 empty squares"
        ),
    ),
    "gomoku": (
        _RANDOM,
        Level("novice", "classic:as_printed=true", "the course program, with its printed slip"),
        Level("classic", "classic", "the course program that marks every point"),
        Level("club", "alphabeta:depth=2", "looks two moves ahead"),
        Level(
            "expert", "engine:nodes=100", "the engine, at a glance", "alphabeta:depth=4,width=12"
        ),
        Level(
            "master", "engine:nodes=5000", "the engine, in a hurry", "alphabeta:depth=6,width=10"
        ),
        Level(
            "champion",
            "engine:nodes=300000",
            "the engine, taking its time",
            "alphabeta:depth=9,width=10,nodes=100000",
        ),
    ),
    "lines": (
        _RANDOM,
        Level("greedy", "expectimax:depth=1", "weighs every move"),
        Level("expert", "engine:depth=3", "the engine, two landings ahead"),
    ),
}
#: The default is the third level, or the next that suits the rules, or else the strongest.
_DEFAULT_RUNG = 2


def levels(board: Board) -> list[Level]:
    """The levels that can play under this board's rules."""
    return [level for level in LADDERS[board.game] if level.suits(board)]


def default_level(board: Board) -> str:
    suitable = (level.name for level in LADDERS[board.game][_DEFAULT_RUNG:] if level.suits(board))
    return next(suitable, hint_level(board))


def hint_level(board: Board) -> str:
    return LADDERS[board.game][-1].name


def find_level(text: str, game: str) -> Level | None:
    """The level with this name or number, if there is one."""
    for number, level in enumerate(LADDERS[game], 1):
        if text.strip().lower() in (level.name, str(number)):
            return level
    return None


def make_agent(text: str, board: Board, seed: int = 0) -> AgentLike:
    """The agent for a level's name or number, or for any agent's description."""
    level = find_level(text, board.game)
    if level is None:
        if ":" not in text and text.strip().lower() not in AGENT_NAMES:
            names = ", ".join(level.name for level in LADDERS[board.game])
            raise ValueError(
                f"unknown level {text!r}: choose from {names}, their numbers from 1, "
                "or an agent such as module:callable"
            )
        return parse_agent(text, board.game)
    if not level.suits(board):
        raise ValueError(f"the {level.name} level needs connect=5")
    if level.for_short_rows and board.rules["connect"] != 5:
        return parse_agent(level.for_short_rows, board.game)
    return Random(seed) if level is _RANDOM else parse_agent(level.agent, board.game)
