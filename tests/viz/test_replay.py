import re

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello, viz
from plyground._base.review import Review
from plyground.viz._graph import graph_drawing
from support.pictures import AWKWARD, click, having, parse, places, press, send, shown, texts


def finished(kind, *players):
    game = kind.Game(*players)
    game.play()
    return game


def test_the_graph_holds_the_agents_scores_for_black():
    game, judge = finished(othello, pg.Random(), pg.AlphaBeta(2)), pg.Minimax(1)
    widget = viz.replay(game, agent=judge)
    boards = [game.board.rewound(ply) for ply in range(game.board.ply)]
    expected = [judge.search(board).score * board.turn for board in boards]
    assert widget.scores == [*expected, game.result * pg.WIN]
    (curve,) = having(parse(shown(widget)["chart"]), "scores")
    heights = [-float(point.split(",")[1]) for point in curve.get("points").split()]
    by_score = [height for _, height in sorted(zip(widget.scores, heights, strict=True))]
    assert by_score == sorted(heights)
    assert by_score[0] < by_score[-1]


def test_othello_shows_the_discs_lost_and_the_better_move():
    # From this late on the engine is exact, so the solver can check it.
    played = finished(othello, pg.Random(1), pg.Random(2)).board
    board = othello.Board.from_string(played.rewound(played.ply - 11).to_string())
    board.push_moves(played.moves[-11:])
    widget = viz.replay(board)
    before = [board.rewound(ply) for ply in range(board.ply)]
    margins = [*(othello.solve(b).score * b.turn for b in before), board.margin()]
    assert widget.scores == margins
    losses = [(margins[b.ply] - margins[b.ply + 1]) * b.turn for b in before]
    bars = having(parse(widget.picture()), "loss")
    heights = np.array([float(bar.get("height")) for bar in bars])
    expected = np.array([loss for loss in losses if loss])
    assert heights / heights.max() == pytest.approx(expected / expected.max(), abs=0.01)
    black = sum(loss for loss, b in zip(losses, before, strict=True) if b.turn == pg.BLACK)
    assert f"Black {black:.1f}" in texts(parse(widget.picture()))

    worst = int(np.argmax(losses))
    widget.ply = worst + 1
    (better,) = places(parse(shown(widget)["board"]), "ring")
    assert f"lost {max(losses):.1f} discs against {better}" in shown(widget)["status"]
    before[worst].push(better)
    assert othello.solve(before[worst]).score * before[worst].turn == margins[worst]


@pytest.mark.parametrize("plies", [25, 99])
def test_each_stated_loss_is_the_fall_of_the_graph(plies):
    board = finished(othello, pg.AlphaBeta(2), pg.Random(3)).board
    board, engine = board.rewound(min(plies, board.ply)), othello.Engine(depth=3)
    widget, totals = viz.replay(board, agent=engine), {pg.BLACK: 0, pg.WHITE: 0}
    scores = widget.scores
    for ply, move in enumerate(board.moves):
        widget.ply, before = ply + 1, board.rewound(ply)
        status = shown(widget)["status"].replace("\u2212", "-")
        assert widget.board.is_over() or f"For Black: {scores[ply + 1]:.1f}." in status
        fall = (scores[ply] - scores[ply + 1]) * before.turn
        totals[before.turn] += fall
        if not (lost := re.search(r"lost (\d+\.\d) discs against (\w+)", status)):
            assert fall == 0
            continue
        assert float(lost[1]) == pytest.approx(fall)
        assert before.parse_move(lost[2]) in set(before.legal_moves()) - {move}
    assert min(totals.values()) > 0
    for side, total in totals.items():
        assert f"{side.name.title()} {total:.1f}" in texts(parse(widget.picture()))


def test_a_judges_own_moves_can_turn_out_to_lose():
    engine = othello.Engine(depth=1)
    scores = viz.replay(finished(othello, engine, engine), agent=engine).scores
    assert abs(scores[0]) < 6 < abs(scores[-1])


def test_the_slider_buttons_and_graph_move_through_the_game():
    game = finished(gomoku, gomoku.ClassicScorer(), pg.Random())
    widget = viz.replay(game)
    assert widget.board == game.board
    assert "Black won" in shown(widget)["status"]
    press(widget, "Start")
    press(widget, "Next")
    assert shown(widget)["status"].startswith("Black played b14")
    send(widget, "seek", 4)
    press(widget, "Back")
    assert shown(widget)["board"] == game.board.rewound(3)._repr_svg_()
    strips = [r for r in parse(shown(widget)["chart"]).iter("rect") if r.get("data-action")]
    click(widget, strips[5])
    assert widget.ply == shown(widget)["slider"]["value"] == 5
    send(widget, "seek", 10**9)
    assert widget.ply == game.board.ply
    with pytest.raises(ValueError, match="ply"):
        widget.ply = -1


def test_color_lines_graphs_the_score_or_an_agents_view():
    game = pg.evaluate(pg.Expectimax(), lines.Board(), games=1, max_turns=60).games[0]
    assert viz.replay(game).scores == [game.board.rewound(ply).score for ply in range(61)]
    judged = viz.replay(game.board.rewound(2), agent=pg.Expectimax())
    assert judged.scores[0] == pg.Expectimax().search(game.board.rewound()).score


def test_a_long_game_is_graphed_from_a_sample_of_its_positions():
    review = Review("Score", [float(ply) for ply in range(100_001)], [])
    graph = graph_drawing(review, lines.Board(), 77_777, interactive=True).svg()
    assert len(graph) < 100_000
    assert parse(graph).findall("rect")[-1].get("data-value") == "100000"


def test_names_comments_and_a_resignation_are_shown_as_text():
    game = gomoku.Game(board=gomoku.Board.from_moves("h8"))
    game.headers["Black"], game.comments[1] = AWKWARD, "a <b>bold</b> start"
    game.resign()
    widget = viz.replay(game)
    assert "Black won (resignation).\na <b>bold</b> start" in shown(widget)["status"]
    shown(widget)["status"].encode()
    assert "<script>" in texts(parse(widget.picture()))[0]


@pytest.mark.parametrize("kind", [othello, gomoku, lines])
def test_a_game_without_moves(kind):
    widget = viz.replay(kind.Game())
    assert len(widget.scores) == 1
    assert not any(button["enabled"] for button in shown(widget)["buttons"])


def test_mistakes_are_explained():
    with pytest.raises(TypeError, match="choose one game"):
        viz.replay([othello.Game()])
    with pytest.raises(ValueError, match="no scores"):
        viz.replay(othello.Game(), agent=pg.Random())
    with pytest.raises(TypeError, match="search"):
        viz.replay(othello.Game(), agent=len)
