"""Reading the TOML file that states an assignment."""

import contextlib
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plyground._base import board_checks, registry
from plyground._base.agent import calls_python
from plyground._base.registry import describe
from plyground._core import MAX_DEPTH, Board, ParseError
from plyground._support import checks, files, user_code
from plyground._support.text import quoted
from plyground.agents import AgentLike
from plyground.arena import _playing, _schedule
from plyground.arena._checkpoint import Checkpoint
from plyground.arena._playing import Pairing
from plyground.course import _exercises
from plyground.course._marking import _checks
from plyground.course._marking._parts import CheckPart, Part, PlayPart
from plyground.course._marking._table import Table
from plyground.course._running._games import DEFAULT_SINGLE_PLAYER_TURNS
from plyground.course._running._process import Conditions, GameSource, checked_memory
from plyground.protocols._specs import is_python_game, parse_agent, parse_game

#: The columns of the marks that are not parts.
STUDENT, TOTAL = "student", "total"

_MAX_BYTES, _MAX_PARTS, _MAX_GAMES = 1 << 20, 100, 10_000
_DEFAULT_MEMORY, _DEFAULT_LOAD_TIME, _DEFAULT_GAMES = 2048, 30.0, 20
_DEFAULT_SECONDS = {"check": 60.0, "agent": 1.0, "evaluator": 10.0}
_DEFAULT_SCORE, _DEFAULT_DEPTH = (0.5, 0.9), 3
_SETTINGS = ("title", "game", "seed", "memory", "load_time", "part")


@dataclass(frozen=True)
class Assignment:
    title: str
    parts: list[Part]
    conditions: Conditions
    #: The teacher's files, which are nobody's submission wherever they lie.
    own_files: list[str]

    @property
    def points(self) -> float:
        return round(sum(part.points for part in self.parts), 2)


def _identifier(key: str, value: Any) -> str:
    if not checks.text(key, value).isidentifier():
        raise ValueError(f"{key} must be a name in the student's code, not {quoted(value)}")
    return str(value)


def _score(key: str, value: Any, maximum: float) -> tuple[float, float]:
    if not isinstance(value, list) or len(value) != 2:
        raise ValueError(f"{key} must be two numbers, such as [0.5, 0.9]")
    low, high = (checks.number(f"each {key}", each, 0, maximum) for each in value)
    if low > high:
        raise ValueError(f"{key} must have the lower number first")
    return low, high


def _tables(key: str, value: Any) -> list[dict[str, Any]]:
    if not (isinstance(value, list) and value and all(isinstance(each, dict) for each in value)):
        raise ValueError("begin each part with [[part]], in double brackets")
    return checks.items(key, value, _MAX_PARTS)


def _board(table: Table, seed: int) -> Board:
    text = table.get("game", checks.text).strip()
    if is_python_game(text):
        table.allow_only(_SETTINGS, "an assignment")
        with table.reading("game"):
            return parse_game(text, seed)
    with table.reading():
        game = registry.named(checks.choice("game", text.lower(), registry.NAMES))
    table.allow_only([*_SETTINGS, *(option.name for option in game.options)], "an assignment")
    flags = {}
    for option in (option for option in game.options if option.name in table):
        reader: Any = {bool: (checks.flag,), int: (checks.integer, 0)}.get(option.kind)
        flags[option.name] = table.get(option.name, *(reader or (checks.choice, option.choices)))
    with table.reading():
        return describe(board := game.board_from_flags(flags)).reseeded(board, seed)


def _teachers_check(table: Table, text: str) -> _checks.TeachersCheck:
    file, _, name = text.rpartition(":")
    if not file.lower().endswith(".py"):
        kinds = ", ".join(_checks.BUILT_IN)
        raise table.error(f"check must be {kinds} or your own file.py:function, not {quoted(text)}")
    with table.reading("check"):
        check = _checks.TeachersCheck(os.path.realpath(file), name)
        if not callable(function := check.load()):
            raise ValueError(f"{file} has no function {name}")
        try:
            _checks.takes_board(function)
        except TypeError:
            raise ValueError(
                f"{name} must take the student's function, and may take a board"
            ) from None
    return check


def _check_part(table: Table, common: dict[str, Any], board: Board, seed: int) -> Part:
    text = table.get("check", checks.text).strip()
    kind, keys = text.lower(), [*common, "check", "function"]
    if kind not in _checks.BUILT_IN:
        check = _teachers_check(table, text)
        table.allow_only(keys, "your own check")
        return CheckPart(**common, function=table.get("function", _identifier), check=check)
    options = {"seed": seed}
    table.allow_only(keys + ["depth"] * (kind != "moves"), f"the check of {kind}")
    if kind != "moves":
        with table.reading():
            _exercises.require_minimax_game(board)
    if "depth" in table:
        options["depth"] = table.get("depth", checks.integer, 1, _exercises.MAX_DEPTH)
    function = table.get("function", _identifier, default=kind)
    return CheckPart(**common, function=function, check=_checks.BuiltInCheck(kind, options))


def _built_in_opponent(table: Table, text: str, board: Board) -> AgentLike | None:
    """None for one that runs Python code. Either way, a mistake in the text shows now."""
    with table.reading("opponent"), contextlib.ExitStack() as engines:
        opponent = parse_agent(text, describe(board))
        if isinstance(opponent, contextlib.AbstractContextManager):
            engines.enter_context(opponent)
        _playing.check_players([opponent], board, None)
    return None if calls_python(opponent) else opponent


def _play_part(table: Table, kind: str, common: dict[str, Any], board: Board, seed: int) -> Part:
    is_match, has_depth = describe(board).players == 2, kind == "evaluator"
    keys = [kind, "games", "score", "max_turns"] + ["depth"] * has_depth + ["opponent"] * is_match
    table.allow_only([*common, *keys], f"an {kind} in {describe(board).title}")
    games = table.get("games", checks.integer, 1, _MAX_GAMES, default=_DEFAULT_GAMES)
    max_moves = _playing.max_moves(board, table.get("max_turns", checks.integer, 1, default=None))
    start, text, opponent = board_checks.start(board), None, None
    if is_match:
        score = table.get("score", _score, 1, default=_DEFAULT_SCORE)
        text = table.get("opponent", checks.text, default="random")
        opponent = _built_in_opponent(table, text, board)
        threads, games = None if describe(board).is_native else 1, _schedule.even(games)
        schedule = _schedule.schedule(start, games, seed, None, threads, Checkpoint(start, seed))
        pairings = schedule.pairings(0, 1)
    else:
        score = table.get("score", _score, float("inf"))
        max_moves = max_moves or DEFAULT_SINGLE_PLAYER_TURNS
        pairings = [Pairing(start, [], 0, 0, deal) for deal in range(games)]
    usual_depth = (_DEFAULT_DEPTH if is_match else 1) if has_depth else None
    return PlayPart(
        **common,
        function=table.get(kind, _identifier),
        depth=table.get("depth", checks.integer, 1, MAX_DEPTH, default=usual_depth),
        pairings=pairings,
        max_moves=max_moves,
        score=score,
        opponent_text=text,
        opponent=opponent,
        folder=Path.cwd(),
    )


def _part(table: Table, taken: list[str], board: Board, seed: int) -> Part:
    kinds = [kind for kind in _DEFAULT_SECONDS if kind in table]
    if len(kinds) != 1:
        raise table.error("a part needs exactly one of check, agent and evaluator")
    name = table.get("name", checks.text).strip()
    if not name or name.casefold() in map(str.casefold, taken):
        raise table.error(f"the name {quoted(name)} is empty, or heads another column of the marks")
    table.place += f" ({quoted(name)})"
    common = {
        "name": name,
        "points": table.get("points", checks.number, 0, default=None),
        "time": table.get("time", checks.positive, default=_DEFAULT_SECONDS[kinds[0]]),
    }
    if kinds == ["check"]:
        part = _check_part(table, common, board, seed)
    else:
        part = _play_part(table, kinds[0], common, board, seed)
    # Only now, so that a misspelt key has been named as such.
    table.get("points", checks.number, 0)
    return part


def _document(path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(files.read_bytes(path, _MAX_BYTES).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ParseError(f"{path}: it is not UTF-8 text: save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = "Text goes in straight quotes, and a path has forward slashes"
        raise ParseError(f"{path}: not valid TOML: {error}. {advice}") from None


def read(path: files.StrPath) -> Assignment:
    """The paths in it start from its own folder."""
    path = files.local(path)
    table, place = Table(path, _document(path)), Path(path).absolute()
    with contextlib.chdir(place.parent):
        seed = table.get("seed", checks.integer, 0, default=0)
        board, parts = _board(table, seed), list[Part]()
        if "part" not in table:
            raise table.error("it has no parts: begin each with [[part]]")
        for number, settings in enumerate(table.get("part", _tables), 1):
            taken = [STUDENT, TOTAL, *(part.name for part in parts)]
            parts.append(_part(Table(f"{path}, part {number}", settings), taken, board, seed))
    conditions = Conditions(
        GameSource(board),
        seed,
        table.get("load_time", checks.positive, default=_DEFAULT_LOAD_TIME),
        table.get("memory", lambda _, value: checked_memory(value), default=_DEFAULT_MEMORY),
    )
    imported = user_code.top_level_names()
    loaded = [place for name, place, *_ in user_code.modules() if name in imported]
    title = table.get("title", checks.text, default=place.stem)
    return Assignment(title, parts, conditions, [str(place), *loaded])
