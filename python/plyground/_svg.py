"""Boards as SVG pictures. Each brings its own background, so it reads in any theme."""

from plyground import _core

CELL = 30
MARGIN = 22
BLACK_PIECE, WHITE_PIECE, INK, HIGHLIGHT = "#1b1b1b", "#fafafa", "#222222", "#d55e00"
BACKGROUNDS = {"othello": "#3f9468", "gomoku": "#e6c288", "lines": "#dfe2e6"}

#: The Okabe-Ito palette, made for colour-blind readers. Each ball also shows its number.
BALL_COLORS = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7")


def centre(board: _core.Board, cell: int) -> tuple[float, float]:
    row, column = divmod(cell, board.size)
    return MARGIN + (column + 0.5) * CELL, MARGIN + (row + 0.5) * CELL


def text(x: float, y: float, content: str, size: float = 12, fill: str = INK) -> str:
    escaped = content.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return (
        f'<text x="{x:g}" y="{y + 0.35 * size:g}" font-size="{size:g}" fill="{fill}" '
        f'text-anchor="middle">{escaped}</text>'
    )


def circle(x: float, y: float, radius: float, fill: str, stroke: str = INK) -> str:
    return f'<circle cx="{x:g}" cy="{y:g}" r="{radius:g}" fill="{fill}" stroke="{stroke}"/>'


def line(start: tuple[float, float], end: tuple[float, float], color: str, width: float) -> str:
    return (
        f'<path d="M{start[0]:g} {start[1]:g}L{end[0]:g} {end[1]:g}" stroke="{color}" '
        f'stroke-width="{width:g}" stroke-linecap="round"/>'
    )


def ball(x: float, y: float, color: int, radius: float = 0.42 * CELL) -> str:
    ink = WHITE_PIECE if color == 5 else BLACK_PIECE
    return circle(x, y, radius, BALL_COLORS[color - 1]) + text(x, y, str(color), 1.1 * radius, ink)


def _grid(board: _core.Board) -> list[str]:
    # Gomoku is played on the crossings, and the other games in the squares.
    inset = CELL / 2 if board.game == "gomoku" else 0
    near, far = MARGIN + inset, MARGIN + board.size * CELL - inset
    shapes = []
    for index in range(round((far - near) / CELL) + 1):
        at = near + index * CELL
        shapes += [line((near, at), (far, at), INK, 0.6), line((at, near), (at, far), INK, 0.6)]
    for index in range(board.size):
        cell = index * (board.size + 1)
        name = board.move_name((cell, cell) if board.game == "lines" else cell).partition("-")[0]
        x, y = centre(board, cell)
        shapes += [text(x, MARGIN / 2, name[0]), text(MARGIN / 2, y, name[1:])]
    return shapes


def _pieces(board: _core.Board) -> list[str]:
    shapes = []
    for cell, value in enumerate(board.copy().cells.ravel().tolist()):
        if value and board.game == "lines":
            shapes.append(ball(*centre(board, cell), value))
        elif value:
            fill = BLACK_PIECE if value == 1 else WHITE_PIECE
            shapes.append(circle(*centre(board, cell), 0.43 * CELL, fill))
    return shapes


def _marks(board: _core.Board) -> list[str]:
    shapes = []
    if isinstance(board, _core.LinesBoard):
        for color, cell in zip(board.preview, board.preview_cells or (), strict=False):
            if cell is not None and not board.cells.flat[cell]:
                shapes.append(ball(*centre(board, cell), color, 0.24 * CELL))
        return shapes
    if isinstance(board, _core.GomokuBoard):
        shapes += [
            text(*centre(board, cell), "\u00d7", 26, HIGHLIGHT) for cell in board.forbidden()
        ]
        if run := board.winning_line():
            shapes.append(line(centre(board, run[0]), centre(board, run[-1]), HIGHLIGHT, 3))
    if board.ply and board.moves[-1] < board.size**2:
        shapes.append(circle(*centre(board, board.moves[-1]), 4, HIGHLIGHT, "none"))
    return shapes


def board_svg(board: _core.Board) -> str:
    """The board with its coordinates, its last move and a line of status."""
    caption = str(board).splitlines()[-1].replace("(X", "(Black").replace(", O", ", White")
    width = board.size * CELL + 1.5 * MARGIN
    height = width + MARGIN
    shapes = [
        f'<rect width="{width:g}" height="{height:g}" rx="6" fill="{BACKGROUNDS[board.game]}"/>',
        *_grid(board),
        *_pieces(board),
        *_marks(board),
        text(width / 2, height - 0.75 * MARGIN, caption, 13),
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="sans-serif" role="img">'
        f"<title>{caption}</title>{''.join(shapes)}</svg>"
    )
