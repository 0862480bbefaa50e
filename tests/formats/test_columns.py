"""A game typed one move to a line."""

import pytest

from plyground import formats, gomoku, othello


@pytest.mark.parametrize(
    ("kind", "moves"), [(gomoku.Board, "h8 i9 j10 g7 H9"), (othello.Board, "f5 d6 c3 d3 c4 f4")]
)
@pytest.mark.parametrize("line_end", ["\n", ",\r\n", "\n\n"])
def test_a_column_of_moves_is_one_game(kind, moves, line_end):
    games = formats.loads("My game\n" + line_end.join(moves.split()))
    assert [game.moves for game in games] == [kind.from_moves(moves).moves]


def test_games_of_one_move_stay_apart():
    boards = [gomoku.Board.from_moves([move]) for move in range(100, 108)]
    assert [game.board for game in formats.loads(formats.dumps(boards, "pos"))] == boards
    assert len(formats.loads("f5\nd3\nc4\ne6\nf5\n")) == 5
    assert len(formats.loads("h8\n" * 1000)) == 1000
