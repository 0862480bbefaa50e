"""Asking an agent for a move, so that each of its failures is a forfeit with a reason."""

from collections.abc import Callable
from typing import Any

from plyground._base.search import SearchResult
from plyground._core import Board, Forfeit
from plyground.agents import AgentLike
from plyground.course._student_code import describe


def _not_a_move(answer: object) -> Forfeit:
    """The same for every answer of a kind, so that one mistake is one reason."""
    if isinstance(answer, SearchResult):
        return Forfeit("returned a SearchResult, which is not a move: return its .move")
    shown = repr(answer) if isinstance(answer, bool | None) else f"a {type(answer).__name__}"
    return Forfeit(f"returned {shown}, which is not a move")


def legal_move(
    agent: AgentLike, board: Board, described: Callable[[BaseException], str] = describe
) -> Any:
    try:
        answer = agent(board.copy())
    except Forfeit as resignation:
        raise Forfeit(f"gave up: {resignation}") from None
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise Forfeit(f"raised {described(error)}") from None
    if isinstance(answer, SearchResult):
        raise _not_a_move(answer)
    try:
        board.push(answer)
    except TypeError:
        raise _not_a_move(answer) from None
    except ValueError as error:
        raise Forfeit(f"played illegally: {error}") from None
    return board.pop()
