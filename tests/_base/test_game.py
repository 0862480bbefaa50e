"""A board with its players, clocks and record."""

import copy
import pickle

import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from support.positions import BEFORE_A_PASS, STARTS, finished, first_move, played


@pytest.mark.parametrize("module", [othello, gomoku])
def test_agents_play_to_the_end_on_a_copy_of_the_board(module):
    board = played(module.Board(), 2)
    game = module.Game(black=pg.Random(seed=1), white=first_move, board=board)
    assert (game.result, game.is_over(), game.white) == (None, False, first_move)
    assert game.play() == game.result == game.board.result() is not None
    assert (board.ply, game.moves[:2]) == (2, board.moves)
    assert game.headers == {"Black": "Random(seed=1)", "White": "first_move"}
    assert list(game.times) == list(range(2, game.board.ply))
    for ply in range(3, game.board.ply, 2):
        assert game.moves[ply] == first_move(game.board.rewound(ply))
    with pytest.raises(ValueError, match="over"):
        game.step()


def test_play_waits_for_a_person():
    game = othello.Game(black=pg.Random())
    assert (game.play(), len(game.moves), game.white) == (None, 1, None)
    with pytest.raises(ValueError, match="person"):
        game.step()
    game.push(first_move(game.board))
    game.play()
    assert len(game.moves) == 3


def test_the_result_of_color_lines_is_its_score():
    game = lines.Game(player=first_move, board=lines.Board.from_array([[1] + [0] * 8] * 9, score=7))
    assert game.play() == game.board.score >= 7
    assert (game.player, game.headers) == (first_move, {"Player": "first_move"})
    assert game.clocks == {pg.BLACK: pytest.approx(sum(game.times.values()))}


@pytest.mark.parametrize(
    ("board", "first"),
    [
        (othello.Board(), pg.BLACK),
        (gomoku.Board(first=pg.WHITE), pg.WHITE),
        (gomoku.Board.from_moves("h8"), pg.WHITE),
        (othello.Board.from_moves(BEFORE_A_PASS), pg.BLACK),
    ],
)
def test_clocks_charge_the_mover_and_undo_refunds(board, first):
    game = pg.Game.from_board(board)
    for seconds in (1, 10, 100):
        game.push(first_move(game.board), seconds=seconds)
    assert game.clocks == {first: 101, -first: 10}
    game.comments.update({game.board.ply: "gone", game.board.ply - 1: "kept"})
    last = game.moves[-1]
    assert game.undo() == last
    assert (game.clocks, list(game.comments.values())) == ({first: 1, -first: 10}, ["kept"])


def test_a_refused_move_changes_nothing():
    game = othello.Game()
    with pytest.raises(pg.IllegalMoveError):
        game.push("a1")
    with pytest.raises(ValueError, match="seconds"):
        game.push("f5", seconds=-1)
    with pytest.raises(IndexError):
        game.undo()
    assert (game.moves, game.times) == ([], {})


def test_resigning_ends_the_game_until_an_undo():
    game = gomoku.Game()
    game.push("h8")
    game.resign()
    assert (game.result, game.headers["Termination"]) == (1, "resignation")
    with pytest.raises(pg.IllegalMoveError, match="over"):
        game.push("a1")
    with pytest.raises(ValueError, match="already over"):
        game.resign()
    game.undo()
    assert (game.result, game.headers) == (None, {})
    game.resign(pg.BLACK, reason="time")
    assert (game.result, game.headers["Termination"]) == (-1, "time")


def test_a_result_may_be_recorded():
    game = othello.Game(pg.Random(), pg.Random())
    game.result = 0
    assert (game.play(), game.moves) == (0, [])
    with pytest.raises(ValueError, match="result"):
        game.result = 2
    game.result = None
    assert not game.is_over()


def test_an_agent_that_forfeits_loses():
    def quitter(board):
        raise pg.Forfeit("out of time")

    game = othello.Game(pg.Random(), quitter)
    assert (game.play(), len(game.moves)) == (1, 1)
    assert game.headers["Termination"] == "forfeit: out of time"


def test_an_agent_cannot_spoil_the_game():
    def vandal(board):
        move = first_move(board)
        while board.moves:
            board.pop()
        return board.move_name(move)

    spoiled, clean = othello.Game(vandal, vandal), othello.Game(first_move, first_move)
    assert (spoiled.play(), spoiled.moves) == (clean.play(), clean.moves)


def test_an_agent_cannot_read_the_future_of_color_lines():
    seen = []

    def peeker(board):
        seen.append(played(board, 1))
        return first_move(board)

    board = lines.Board(seed=5)
    for seed in (5, 6):
        lines.Game(peeker, board.reseeded(seed)).step()
    assert seen[0] == seen[1] != played(board, 1)


def test_an_illegal_move_names_the_agent_and_the_position():
    def corner_lover(board):
        return "a1"

    with pytest.raises(pg.IllegalMoveError, match=r"corner_lover.*a1") as caught:
        othello.Game(corner_lover).play()
    assert str(othello.Board()) in str(caught.value)


@pytest.mark.parametrize("name", STARTS)
@pytest.mark.parametrize("duplicate", [copy.copy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_duplicate_has_its_own_board_and_record(name, duplicate):
    board = finished(STARTS[name]())
    game = pg.Game.from_board(board)
    game.headers["Event"] = "Club night"
    twin = duplicate(game)
    assert type(twin) is getattr(pg, board.game).Game
    assert (twin.moves, twin.result, twin.headers) == (board.moves, game.result, game.headers)
    twin.undo()
    twin.headers.clear()
    assert (game.board, game.headers) == (board, {"Event": "Club night"})
    assert game._repr_svg_() == board._repr_svg_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"board": gomoku.Board()}, "needs a board of othello"),
        ({"board": othello.Board}, "the class Board"),
        ({"black": pg.Random}, r"call it, as Random\(\)"),
        ({"white": "me"}, "white must be callable"),
    ],
)
def test_a_wrong_argument_is_explained(options, message):
    with pytest.raises(TypeError, match=message):
        othello.Game(**options)


def test_undo_forgets_what_the_headers_say_of_the_ending():
    game = othello.Game(board=othello.Board.from_moves("f5d6"))
    game.headers.update(Event="Paris", Score="40-24", Margin="16", TheoreticalScore="33-31")
    game.undo()
    assert game.headers == {"Event": "Paris"}
