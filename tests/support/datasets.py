"""Checking a dataset's rows against a replay of its games."""

import itertools

import numpy as np


def same_rows(a, b):
    a, b = a.arrays(), b.arrays()
    assert list(a) == list(b)
    return all(np.array_equal(a[key], b[key], equal_nan=True) for key in a)


def joined(batches):
    batches = list(batches)
    return {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def shard_files(folder):
    return sorted(folder.glob("*.parquet"))


def uniform_network(board):
    def network(observations):
        rows = len(observations)
        return np.zeros((rows, board.num_actions), np.float32), np.zeros(rows, np.float32)

    return network


def check_by_replay(data, start_of_game):
    """Plays each game's actions on the board that `start_of_game` gives, and returns the ends."""
    rows, ends = data.arrays(), []
    for number, indices in itertools.groupby(range(len(data)), key=rows["game"].__getitem__):
        board, seen = start_of_game(int(number)).copy(), []
        for ply, row in enumerate(indices):
            assert rows["ply"][row] == ply
            assert np.array_equal(rows["observation"][row], board.observation())
            assert np.array_equal(rows["legal"][row], board.legal_mask())
            assert abs(rows["policy"][row].sum() - 1) < 1e-5
            assert not rows["policy"][row][~board.legal_mask()].any()
            seen.append((row, board.turn, getattr(board, "score", 0)))
            board.push(rows["action"][row])
        for row, mover, points in seen:
            assert rows["truncated"][row] == (not board.is_over())
            if board.game == "lines":
                assert rows["value"][row] == board.score - points
                assert rows["margin"][row] == board.score
            elif board.is_over():
                assert rows["value"][row] == mover * board.result()
                assert rows["margin"][row] == mover * getattr(board, "margin", board.result)()
            else:
                assert rows["value"][row] == 0
                assert np.isnan(rows["margin"][row])
        ends.append(board)
    assert len(ends) == data.num_games
    return ends
