import pickle

import pytest

import plyground as pg
from plyground import gomoku, othello
from support.positions import names, stones


def test_four_three_wins_by_fours_alone():
    board = stones("e8 f8 g8 h9 h10", "d8 a1 a3 a5 o15")
    found = gomoku.solve(board, threes=False)
    assert names(board, found.pv[:2]) == ["h8", "i8"]
    assert (found.move, len(found.pv), found.score) == (found.pv[0], 5, pg.WIN - 5)
    assert str(pickle.loads(pickle.dumps(found))).startswith("h8: five on ply 5")


def test_a_block_that_makes_a_four_refutes_it():
    board = stones("e8 f8 g8 h9 h10 i4", "d8 i5 i6 i7 o15")
    assert gomoku.solve(board, threes=False) is None


def test_two_threes_win_unless_they_are_forbidden():
    black, white = "f8 g8 h9 h10", "e5 k13 a1 o1"
    assert gomoku.solve(stones(black, white), threes=False) is None
    assert gomoku.solve(stones(black, white)) is not None
    renju = stones(black, white, rule="renju")
    found = gomoku.solve(renju, nodes=20_000)
    assert names(renju, renju.forbidden()) == ["h8"]
    assert found is None or renju.is_legal(found.move)


@pytest.mark.parametrize(("rule", "wins"), [("freestyle", True), ("standard", False)])
def test_an_overline_wins_only_where_the_rule_says(rule, wins):
    board = stones("c8 d8 e8 g8 h8", "b8 i8 a1 a3", rule=rule)
    assert (gomoku.solve(board, threes=False) is not None) == wins


def test_white_wins_by_forcing_black_onto_a_foul():
    position = {"black": "f8 g8 h9 h10 m3", "white": "j6 k5 l4", "turn": pg.WHITE}
    assert gomoku.solve(stones(**position), threes=False) is None
    board = stones(**position, rule="renju")
    found = gomoku.solve(board)
    assert names(board, found.pv[::2]) == ["i7", "h8"]


def test_nothing_is_found_in_an_empty_or_a_finished_game():
    assert gomoku.solve(gomoku.Board()) is None
    assert gomoku.solve(stones("a1 a2 a3 a4 a5")) is None


def test_mistakes_are_explained():
    with pytest.raises(ValueError, match="connect=5"):
        gomoku.solve(gomoku.Board(3, connect=3))
    with pytest.raises(TypeError, match="Gomoku board"):
        gomoku.solve(othello.Board())
    with pytest.raises(ValueError, match="time"):
        gomoku.solve(gomoku.Board(), time=0)


def _first_proof(game):
    for ply in range(len(game.moves)):
        if found := gomoku.solve(game.board.rewound(ply), nodes=3000):
            return found
    return None


@pytest.mark.parametrize("rule", gomoku.RULES)
@pytest.mark.parametrize("games", [10, pytest.param(200, marks=pytest.mark.slow)])
def test_proofs_hold_against_the_engines_defence(rule, games):
    players = gomoku.Engine(nodes=300), gomoku.Engine(nodes=1000)
    played = pg.match(*players, gomoku.Board(rule=rule), games, seed=8).games
    proofs = list(filter(None, map(_first_proof, played)))
    assert sum(len(proof.pv) >= 9 for proof in proofs) >= games / 2
    for proof in proofs:
        board, defender = proof.board.copy(), gomoku.Engine(nodes=20_000)
        while not board.is_over():
            board.push(gomoku.solve(board, nodes=2_000_000).move)
            if not board.is_over():
                board.push(defender(board))
        assert board.result() == proof.board.turn
