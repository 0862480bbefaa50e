"""A game's evaluation graph, with what each move lost under it."""

import math

from plyground import _core
from plyground._base import svg
from plyground._base.description import Description
from plyground._base.registry import describe
from plyground._base.review import Review
from plyground._base.svg import FAINT, HIGHLIGHT, INK, MUTED, PAPER, Drawing
from plyground.viz import _numbers
from plyground.viz._picture import on_paper

_WIDTH, _LEFT, _RIGHT, _TOP = 460, 50, 444, 36
_SCORE_HEIGHT, _LOSS_HEIGHT, _LOSS_HEADING = 160, 64, 40
_SMALL = 10.5
#: Longer games are drawn from this many evenly spaced positions.
_MAX_POINTS = 400
_MAX_TITLE = 62
#: A finished game is drawn this much further out than the greatest ordinary score.
_DECIDED = 1.25
#: The arithmetic of the scale must not overflow.
_MAX_REACH = 1e300


def _round_up(value: float) -> float:
    """The next round number, such as 2, 5 or 40."""
    unit = 10.0 ** math.floor(math.log10(value)) if value > 1e-300 else 1
    return next(unit * factor for factor in (1, 2, 3, 4, 5, 6, 8, 10) if unit * factor >= value)


def _x(ply: float, plies: int) -> float:
    return _LEFT + (_RIGHT - _LEFT) * ply / max(1, plies)


def _level(y: float, label: str, color: str = FAINT) -> str:
    rule = svg.line([(_LEFT, y), (_RIGHT, y)], color, 0.8)
    return rule + svg.text(_LEFT - 6, y, label, _SMALL, MUTED, "end")


def _curve(scores: list[float], drawn: list[int], now: int, game: Description) -> list[str]:
    is_two_player = game.players == 2
    # A user's utilities are all drawn to scale, however large.
    ordinary = [score for score in scores if abs(score) < _core.WIN / 2 or not game.is_native]
    reach = _round_up(min(max(map(abs, ordinary), default=1), _MAX_REACH))
    lowest = -reach if is_two_player or min(ordinary, default=0) < 0 else 0
    levels = {value: _numbers.short(value) for value in (reach, lowest, (reach + lowest) / 2)}
    if is_two_player and len(ordinary) < len(scores):
        levels |= {_DECIDED * reach: "won", -_DECIDED * reach: "lost"}
    low, high = min(levels), max(levels)

    def y(score: float) -> float:
        return _TOP + _SCORE_HEIGHT * (high - min(max(score, low), high)) / (high - low)

    plies = len(scores) - 1
    points = [(_x(ply, plies), y(scores[ply])) for ply in drawn]
    area = [(points[0][0], y(0)), *points, (points[-1][0], y(0))]
    return [
        svg.line(area, "none", fill="#cfe2f3"),
        *(_level(y(value), label, FAINT if value else MUTED) for value, label in levels.items()),
        svg.line(points, "#0b4fa8", 2, class_="scores"),
        svg.circle(_x(now, plies), y(scores[now]), 4.5, HIGHLIGHT, PAPER),
    ]


def _loss_bars(losses: list[float], unit: str, first: int, top: float) -> list[str]:
    """A bar for each move, at the position that it led to, in the colour of its side."""
    reach, floor = _round_up(max([1, *losses])), top + _LOSS_HEIGHT
    width = min(12, 0.7 * (_RIGHT - _LEFT) / max(1, len(losses)))
    fills = (svg.BLACK_PIECE, svg.WHITE_PIECE)[::first]
    heading = top - 16
    shapes = [svg.text(_LEFT, heading, f"{unit.title()} lost", 12, anchor="start", bold=True)]
    for turn, name in enumerate(("Black", "White")[::first]):
        x = _LEFT + 110 + 110 * turn
        total = f"{name} {_numbers.fixed(sum(losses[turn::2]))}"
        shapes.append(svg.rect(x, heading - 5, 10, 10, fills[turn], stroke=INK))
        shapes.append(svg.text(x + 15, heading, total, 11, anchor="start"))
    shapes += [_level(top, _numbers.short(reach)), _level(floor, "0", MUTED)]
    for ply, loss in enumerate(losses):
        if height := _LOSS_HEIGHT * loss / reach:
            bar = (_x(ply + 1, len(losses)) - width / 2, floor - height, width, height)
            shapes.append(
                svg.rect(*bar, fills[ply % 2], stroke=INK, stroke_width=0.8, class_="loss")
            )
    return shapes


def graph_drawing(
    review: Review, start: _core.Board, now: int, *, interactive: bool = False
) -> Drawing:
    """The graph of a game from the position `start`, with a cursor after `now` moves."""
    plies = len(review.scores) - 1
    drawn = sorted({round(plies * index / _MAX_POINTS) for index in range(_MAX_POINTS + 1)})
    title = review.title if len(review.title) <= _MAX_TITLE else f"{review.title[:_MAX_TITLE]}…"
    shapes = [svg.text(12, 18, title, 11, anchor="start", bold=True)]
    shapes += _curve(review.scores, drawn, now, describe(start))
    bottom = _TOP + _SCORE_HEIGHT
    spans = [(_TOP, bottom)]
    if review.losses is not None:
        shapes += _loss_bars(review.losses, review.unit, start.turn, bottom + _LOSS_HEADING)
        bottom += _LOSS_HEADING + _LOSS_HEIGHT
        spans.append((bottom - _LOSS_HEIGHT, bottom))
    for span in spans:
        cursor = [(_x(now, plies), y) for y in span]
        shapes.append(svg.line(cursor, HIGHLIGHT, 1.2, stroke_dasharray="4 2"))
    for ply in range(0, plies + 1, int(_round_up(max(1, plies / 7)))):
        shapes.append(svg.text(_x(ply, plies), bottom + 12, _numbers.short(ply, 4), _SMALL, MUTED))
    shapes.append(svg.text((_LEFT + _RIGHT) / 2, bottom + 28, "moves played", _SMALL, MUTED))
    strip = (_RIGHT - _LEFT) / max(1, len(drawn) - 1)
    for ply in drawn if interactive else ():
        area = (_x(ply, plies) - strip / 2, _TOP, strip, bottom - _TOP)
        shapes.append(svg.rect(*area, "transparent", data_action="seek", data_value=ply))
    return on_paper(shapes, _WIDTH, bottom + 42, review.title)
