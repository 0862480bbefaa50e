import subprocess
import sys
import threading

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello, viz
from plyground.examples import Pig
from plyground.viz import _play
from support.pictures import (
    AWKWARD,
    cell_labels,
    click_cell,
    having,
    parse,
    places,
    press,
    send,
    shown,
    texts,
    type_move,
)

PATIENCE = 60


def first_move(board):
    return board.legal_moves()[0]


def names(widget):
    return " ".join(map(widget.board.move_name, widget.board.moves))


def test_two_people_play_undo_and_restart_without_touching_the_given_board():
    board = gomoku.Board.from_moves("a1", size=3, connect=3)
    widget = viz.BoardWidget(board)
    for name in ("a2", "b2", "a3", "c3"):
        click_cell(widget, name)
    assert shown(widget)["status"] == "Black has won."
    assert having(parse(shown(widget)["board"]), "winning")
    send(widget, "cell", 1)
    press(widget, "Undo")
    assert names(widget) == "a1 a2 b2 a3"
    press(widget, "Restart")
    assert (names(widget), board.ply) == ("a1", 1)
    with pytest.raises(IndexError):
        widget.undo()


def test_hints_can_be_hidden():
    widget = viz.BoardWidget()
    assert places(parse(shown(widget)["board"]), "hint") == {"d3", "c4", "f5", "e6"}
    press(widget, "Hide hints")
    assert not having(parse(shown(widget)["board"]), "hint")


def test_a_forbidden_click_names_the_foul():
    board = gomoku.Board.from_moves("h8g6f6g5f7g4h7g3g2a1", rule="renju")
    widget = viz.BoardWidget(board)
    click_cell(widget, "g7")
    assert widget.board == board
    assert "three" in shown(widget)["status"]


def test_the_agent_replies_and_undo_takes_back_both_moves():
    widget = viz.BoardWidget(othello.Board(), opponent=first_move)
    click_cell(widget, "f5")
    assert widget.wait(PATIENCE)
    assert names(widget) == "f5 f4"
    assert shown(widget)["status"] == "White played f4. Your move, as Black."
    assert widget.game.headers == {"White": "first_move"}
    press(widget, "Undo")
    assert widget.wait(PATIENCE)
    assert names(widget) == ""


def test_the_agent_opens_for_a_person_with_white():
    widget = viz.BoardWidget(othello.Board(), first_move, color=pg.WHITE)
    for _ in range(2):
        assert widget.wait(PATIENCE)
        assert names(widget) == "d3"
        with pytest.raises(IndexError):
            widget.undo()
        widget.restart()


def test_a_forced_pass_has_a_button_and_undo_goes_past_it():
    board = othello.Board.from_moves("e6f6c4c5c6d6g7f4g4g6e7h8h6g5g8")
    widget = viz.BoardWidget(board)
    click_cell(widget, "f8")
    assert "Black has no move" in shown(widget)["status"]
    press(widget, "Pass")
    assert names(widget).endswith("f8 pass")
    press(widget, "Undo")
    assert widget.board == board


def test_color_lines_takes_a_ball_then_its_target():
    cells = np.zeros((9, 9), int)
    cells[4, :4], cells[8, 8], cells[0, 1], cells[1, 0] = 3, 3, 1, 2
    widget = viz.BoardWidget(lines.Board.from_array(cells), opponent=pg.Expectimax())
    for name in ("e5", "b1", "i9", "a1"):
        click_cell(widget, name)
    picture = parse(shown(widget)["board"])
    assert (names(widget), places(picture, "ring")) == ("", {"i9"})
    assert len(places(picture, "hint") - {"a1"}) == len(having(picture, "hint")) == 81 - 7 - 1
    assert "i9-a1" in shown(widget)["status"]
    click_cell(widget, "e5")
    assert "Score 5" in texts(parse(shown(widget)["board"]))
    press(widget, "Agent's move")
    assert widget.wait(PATIENCE)
    assert widget.board.ply == 2
    press(widget, "Undo")
    assert names(widget) == "i9-e5"


def test_color_lines_suggests_the_engines_move():
    board = lines.Board(seed=5)
    move = board.move_name(lines.Engine(depth=3)(board))
    widget = viz.BoardWidget(board)
    press(widget, "Suggest a move")
    assert places(parse(shown(widget)["board"]), "ring") == set(move.split("-"))
    assert move in shown(widget)["status"]
    click_cell(widget, move.split("-")[1])
    assert (names(widget), places(parse(shown(widget)["board"]), "ring")) == (move, set())


def test_the_suggested_ball_may_be_clicked_first_and_any_other_is_let_go_by_a_second_click():
    widget = viz.BoardWidget(lines.Board(seed=5))
    press(widget, "Suggest a move")
    move = shown(widget)["status"].split()[-1].strip(".")
    source, target = move.split("-")
    assert cell_labels(widget)[target] == "empty, suggested"
    click_cell(widget, source)
    click_cell(widget, target)
    assert names(widget) == move
    for rings in ({target}, set()):
        click_cell(widget, target)
        assert places(parse(shown(widget)["board"]), "ring") == rings


def test_a_line_is_announced_whoever_completes_it():
    cells = np.zeros((9, 9), int)
    cells[0, :4], cells[8, 7:] = 1, (2, 1)
    board = lines.Board.from_array(
        cells, (1, 3, 4), scoring="klines", show_cells=True, preview_cells=("e1", "a5", "b5")
    )
    said = {
        "i9-e1": "Line cleared: 5 balls, for 10 points. ",
        "h9-h8": "The new balls cleared a line, for 10 points. ",
        "h9-e1": "",
    }
    for move, words in said.items():
        widget = viz.BoardWidget(board)
        assert cell_labels(widget)["a5"] == "empty, ball 3 is due"
        type_move(widget, move)
        assert shown(widget)["status"] == f"{words}Choose a ball."
        assert shown(viz.replay(widget.game))["status"] == f"{move}. {words}".strip()


@pytest.mark.parametrize(
    ("board", "typed", "played"),
    [
        (othello.Board(), ["F5"], "f5"),
        (othello.Board.from_moves("e6f6c4c5c6d6g7f4g4g6e7h8h6g5g8f8"), ["pass"], "pass"),
        (gomoku.Board(), ["a15"], "a15"),
        (lines.Board(), ["i3 a1"], "i3-a1"),
        (lines.Board(), ["a1", "i3", "a1"], "i3-a1"),
        (Pig().board(), ["roll"], "roll"),
        (pg.GameTree([1, 2]).board(), ["1"], "1"),
    ],
)
def test_a_typed_move_is_played_or_refused_with_the_reason(board, typed, played):
    widget = viz.BoardWidget(board)
    type_move(widget, AWKWARD[:-1])
    assert (widget.board, "<script>" in shown(widget)["status"]) == (board, True)
    type_move(widget, AWKWARD)
    shown(widget)["status"].encode()
    for text in typed:
        type_move(widget, text)
    assert names(widget).split()[board.ply :] == [played]


@pytest.mark.parametrize("board", [othello.Board(size=6), gomoku.Board(7), lines.Board()])
def test_every_cell_is_named_with_what_it_holds(board):
    board = board.copy()
    for _ in range(4):
        board.push(first_move(board))
    words = {0: "empty", 1: "black", -1: "white"}
    if isinstance(board, lines.Board):
        words = {0: "empty", **{color: f"ball {color}" for color in range(1, 8)}}
    tree = viz.tree(pg.Expectimax(1).search(board, trace=True))
    for widget in (viz.BoardWidget(board), viz.replay(board), tree):
        labels = cell_labels(widget)
        for label, piece in zip(labels.values(), board.cells.flat, strict=True):
            assert label.startswith(words[piece])
        last = [name for name, label in labels.items() if "last move" in label]
        # A traced Color Lines position keeps no history, so it has no last move to draw either.
        is_drawn = bool(having(parse(shown(widget)["board"]), "last"))
        assert is_drawn or widget is tree
        assert last == [board.move_name(board.moves[-1]).split("-")[-1]] * is_drawn


def test_renjus_crosses_go_when_the_game_ends_off_the_board_too():
    def outside(board):
        raise pg.Forfeit("no answer")

    widget = viz.BoardWidget(gomoku.Board.from_moves("h8g6f6g5f7g4h7g3g2a1", rule="renju"), outside)
    widget.push("o15")
    assert widget.wait(PATIENCE)
    replay = viz.replay(widget.game, agent=pg.Minimax(1))
    for picture in (shown(widget)["board"], shown(replay)["board"], widget.game):
        assert not having(parse(picture), "forbidden")
        assert texts(parse(picture))[-1] == "Black has won"
    assert cell_labels(widget)["g7"] == cell_labels(replay)["g7"] == "empty"
    press(replay, "Back")
    assert having(parse(shown(replay)["board"]), "forbidden")
    assert cell_labels(replay)["g7"] == "empty, forbidden"


@pytest.mark.parametrize("how", ["loops", "waits"])
@pytest.mark.parametrize("part", ["agent", "evaluator"])
@pytest.mark.parametrize("button", ["Restart", "Undo"])
@pytest.mark.not_under("Pyodide", reason="an agent thinks in line")
def test_a_hung_agent_does_not_block_the_next_game(monkeypatch, how, part, button):
    monkeypatch.setattr(_play, "_GRACE_SECONDS", 0.01)
    entered, left, release = threading.Event(), threading.Event(), threading.Event()

    def hangs_once(board):
        if not entered.is_set():
            try:
                entered.set()
                while not release.wait(None if how == "waits" else 0.001):
                    pass
            finally:
                left.set()
        return first_move(board) if part == "agent" else 0.0

    agent = hangs_once if part == "agent" else pg.MCTS(9, evaluator=hangs_once, reuse=True)
    widget = viz.BoardWidget(othello.Board(), agent)
    try:
        widget.push("f5")
        assert entered.wait(PATIENCE)
        press(widget, button)
        # A loop is ended even if no other search is due.
        assert how == "waits" or left.wait(PATIENCE)
        widget.push("d3")
        assert widget.wait(PATIENCE)
    finally:
        release.set()
    assert left.wait(PATIENCE)
    assert names(widget).startswith("d3")
    assert widget.board.ply == 2


@pytest.mark.not_under("Pyodide", reason="an agent thinks in line")
def test_a_late_reply_is_dropped_and_the_agent_never_runs_twice_at_once(monkeypatch):
    monkeypatch.setattr(_play, "_GRACE_SECONDS", PATIENCE)
    entered, release, alone = threading.Event(), threading.Event(), threading.Lock()

    def slow(board):
        assert alone.acquire(blocking=False)
        entered.set()
        release.wait(PATIENCE)
        alone.release()
        return first_move(board)

    widget = viz.BoardWidget(othello.Board(), slow)
    widget.push("f5")
    assert entered.wait(PATIENCE)
    assert shown(widget)["status"] == "slow is thinking…"
    send(widget, "cell", 29)
    type_move(widget, "f4")
    assert shown(widget)["status"] == "'f4' was not played. slow is thinking…"
    with pytest.raises(pg.IllegalMoveError, match="agent's turn"):
        widget.push("f4")
    assert names(widget) == "f5"
    press(widget, "Undo")
    widget.push("d3")
    assert not widget.wait(0.1)
    release.set()
    assert widget.wait(PATIENCE)
    assert names(widget) == "d3 c3"


@pytest.mark.parametrize("method", ["undo", "restart", "close"])
@pytest.mark.not_under("Pyodide", reason="an agent thinks in line")
def test_a_long_search_is_called_off(method):
    widget = viz.BoardWidget(othello.Board(), pg.AlphaBeta(time=1000))
    widget.push("f5")
    assert not widget.wait(0.02)
    getattr(widget, method)()
    widget._last_search.thread.join(PATIENCE)
    assert not widget._last_search.thread.is_alive()


def test_python_exits_cleanly_while_the_agent_thinks():
    script = """
import plyground as pg
widget = pg.viz.BoardWidget(opponent=pg.AlphaBeta(time=1000), color=pg.WHITE)
widget.wait(0.05)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_forfeit_ends_the_game_with_its_reason():
    def outside(board):
        raise pg.Forfeit("no answer")

    widget = viz.BoardWidget(othello.Board(), outside)
    widget.push("f5")
    assert widget.wait(PATIENCE)
    assert (widget.game.result, shown(widget)["status"]) == (
        1,
        "outside loses by forfeit: no answer",
    )
    press(widget, "Undo")
    assert widget.game.result is None


def test_an_agents_error_is_shown_and_raised_and_it_may_try_again():
    answers = ["f4", "a1", KeyError(AWKWARD)]

    def faulty(board):
        if isinstance(answer := answers.pop(), Exception):
            raise answer
        return answer

    widget = viz.BoardWidget(othello.Board(), faulty)
    widget.push("f5")
    for error in (KeyError, pg.IllegalMoveError):
        with pytest.raises(error):
            widget.wait(PATIENCE)
        assert shown(widget)["status"].startswith(f"faulty raised {error.__name__}")
        press(widget, "Try again")
    assert widget.wait(PATIENCE)
    assert names(widget) == "f5 f4"


def test_stray_messages_change_nothing():
    widget = viz.BoardWidget()
    for action, value in [("cell", -1), ("cell", 10**30), ("cell", None), ("agent", 0), ("x", 0)]:
        send(widget, action, value)
    assert widget.board == othello.Board()


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"board": "othello"}, TypeError),
        ({"opponent": pg.Random}, TypeError),
        ({"color": 0}, ValueError),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_arguments_are_named(arguments, error):
    with pytest.raises(error, match=next(iter(arguments))):
        viz.BoardWidget(**arguments)


def test_the_output_carries_a_still_picture():
    widget = viz.BoardWidget()
    data, _ = widget._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in data
    assert len(having(parse(data["image/svg+xml"]), "hint")) == 4
