"""The example games, against what is known of them."""

import functools
import itertools
import operator

import pytest

import plyground as pg
from plyground.examples import ConnectFour, Nim, Pig


def test_nim_is_won_just_where_the_nim_sum_is_not_zero():
    for heaps in itertools.product(range(4), range(4), range(1, 5)):
        is_won = functools.reduce(operator.xor, heaps) != 0
        assert pg.AlphaBeta(12).search(Nim(heaps).board()).score == (1 if is_won else -1)


def test_connect_four_has_the_published_number_of_positions():
    rules = ConnectFour()
    states, counts = {rules.initial()}, []
    for _ in range(7):
        states = {rules.result(s, action) for s in states for action in rules.actions(s)}
        counts.append(len(states))
    # John Tromp's counts, A212693 in the OEIS. Of those at seven plies, 728 are won.
    assert counts == [7, 49, 238, 1120, 4263, 16422, 54859]
    assert sum(map(rules.is_terminal, states)) == 728


@pytest.mark.parametrize("moves", ["0 1 1 2 2 3 2 3 3 6 3", "6 5 5 4 4 3 4 3 3 0 3"])
def test_connect_four_is_won_on_a_diagonal(moves):
    board = ConnectFour().board()
    board.push_moves(moves)
    assert board.result() == 1


def test_pig_to_two_points_is_won_with_the_first_roll_that_is_not_a_one():
    # The first player wins with probability 6 / 7, which is worth 5 / 7.
    assert pg.Expectiminimax(30).search(Pig(2).board()).score == pytest.approx(5 / 7)
