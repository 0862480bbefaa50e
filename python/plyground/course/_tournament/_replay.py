"""A page that steps through games, with no server and no Python behind it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from plyground._base import grid, svg
from plyground._base.game import Game
from plyground._base.registry import describe
from plyground._core import Board
from plyground._support import files
from plyground.arena import _playing
from plyground.course import _pages

_SCRIPT = "replay.js"
_CONTROLS = """<p><select id="game" aria-label="Game"></select></p>
<div id="board"></div>
<p><button id="first">First</button> <button id="back">Back</button>
 <button id="next">Next</button> <button id="last">Last</button></p>
<p><input id="ply" type="range" min="0" aria-label="Move"></p>
<p id="status" aria-live="polite"></p>"""


def copy_script(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    files.write_bytes(folder / _SCRIPT, Path(__file__).with_name(_SCRIPT).read_bytes())


def _frames(game: Game[Any], kinds: set[int]) -> list[list[Any]]:
    """For each position: its move's name, its status, and then its text or what changed.

    That is the cell last played, and then pairs of a cell and its new piece, which joins `kinds`.
    """
    description, board = describe(game.board), game.board.rewound(0)
    cells, frames, before = description.grid, list[list[Any]](), np.zeros(1, np.int8)
    for ply in range(len(game.moves) + 1):
        name, last = "", -1
        if ply:
            move = game.moves[ply - 1]
            name, last = board.move_name(move), cells.cells_of(board, move)[-1] if cells else -1
            board.push(move)
        frames.append([name, description.status(board)])
        if cells is None:
            frames[-1].append(str(board))
            continue
        now = board.cells.flatten()
        changed = np.flatnonzero(now != before)
        frames[-1] += [last, *np.column_stack([changed, now[changed]]).ravel().tolist()]
        kinds.update(now[changed].tolist())
        before = now
    return frames


def _empty_board(board: Board, kinds: set[int]) -> str:
    """The grid, with a place on each cell for the script to put one of the pieces."""
    if (cells := describe(board).grid) is None:
        return ""
    pieces = (
        svg.element("g", cells.piece(0, 0, kind, grid.PIECE_RADIUS), id=f"piece{kind}")
        for kind in sorted(kinds - {0})
    )
    centres = (grid.centre(board, cell) for cell in range(grid.cell_count(board)))
    places = "".join(svg.element("use", x=x, y=y) for x, y in centres)
    last = svg.circle(0, 0, grid.PIECE_RADIUS, "none", svg.HIGHLIGHT, stroke_width=3, id="played")
    empty = cells.empty(board)
    return empty._replace(
        shapes=empty.shapes + svg.element("defs", "".join(pieces)) + places + last
    ).svg()


def write(path: Path, title: str, games: Sequence[Game[Any]], captions: Sequence[str]) -> None:
    """`copy_script` must have been given the page's folder."""
    kinds: set[int] = set()
    shown = [
        {"caption": caption, "frames": _frames(game, kinds)}
        for game, caption in zip(games, captions, strict=True)
    ]
    data = {"games": shown, "board": _empty_board(games[0].board, kinds)}
    # No name can then end the script.
    encoded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    records = (
        _pages.text(f"{caption}\n{' '.join(_playing.move_names(game))}")
        for game, caption in zip(games, captions, strict=True)
    )
    parts = [
        f"<p>{_pages.link('../index.html', 'Leaderboard')}</p>",
        _CONTROLS,
        f"<h2>Moves</h2>{_pages.listing(records)}",
        f'<script id="data" type="application/json">{encoded}</script>',
        f'<script src="{_SCRIPT}"></script>',
    ]
    _pages.write(path, title, parts)
