"""The rules against real games and other programs' Renju verdicts."""

import csv
import json
import re

import pytest

import plyground as pg
from plyground import gomoku, othello
from support import plain_gomoku
from support.positions import names, stones


def json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_wthor_games_replay_to_their_stored_scores(samples):
    games, finished = 0, 0
    for path in (samples / "wthor").glob("*.wtb"):
        content = path.read_bytes()
        for start in range(16, len(content), 68):
            black_score, _, *moves = content[start + 6 : start + 68]
            board = othello.Board.from_moves((m // 10 - 1, m % 10 - 1) for m in moves if m)
            games, finished = games + 1, finished + board.is_over()
            assert not board.is_over() or board.margin() == 2 * black_score - 64
    assert games == 2566
    assert finished >= games - 18


def test_psq_games_reach_their_endings(samples):
    with (samples / "psq" / "expected.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) == len(list(samples.glob("psq/*/*.psq"))) > 0
    for row in rows:
        text = (samples / "psq" / row["file"]).read_text(encoding="latin-1")
        points = [(int(y) - 1, int(x) - 1) for x, y in re.findall(r"(?m)^(\d+),(\d+),\d+$", text)]
        assert len(points) == int(row["move_lines"]), row
        rule = row["rule"].replace("unstated", "freestyle")
        board = gomoku.Board.from_moves(points[:-1], size=int(row["size"]), rule=rule)
        if row["board_ending"] == "occupied":
            with pytest.raises(pg.IllegalMoveError, match="taken"):
                board.push(points[-1])
            continue
        board.push(points[-1])
        length = len(board.winning_line())
        assert {0: "none", 5: "five"}.get(length, "overline") == row["board_ending"], row
        if length or board.cells.all():
            assert board.result() == {"black": 1, "white": -1, "draw": 0}[row["winner"]], row
        else:
            assert board.result() is None, row


def test_every_renju_point_agrees(samples):
    cases = json_lines(samples / "renju-forbidden" / "points.jsonl")
    assert len(cases) == 105
    for case in cases:
        board = stones(case["black"], case["white"], rule="renju")
        move = board.parse_move(case["point"])
        assert (move in board.forbidden()) == case["forbidden"], case
        foul = plain_gomoku.foul(board.cells.tolist(), divmod(move, 15))
        assert foul == (case["kind"] if case["forbidden"] else None), case
        if case["forbidden"]:
            with pytest.raises(pg.IllegalMoveError, match=case["kind"]):
                board.push(move)
        else:
            board.push(move)
            assert (board.result() == 1) == (case["kind"] == "five"), case


def test_every_renju_board_agrees(samples):
    cases = json_lines(samples / "renju-forbidden" / "whole_board.jsonl")
    assert len(cases) == 18
    for case in cases:
        board = stones(case["black"], case["white"], rule="renju")
        assert sorted(names(board, board.forbidden())) == sorted(case["all_forbidden"]), case
