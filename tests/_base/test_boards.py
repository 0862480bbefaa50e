"""What every game's board promises."""

import copy
import gc
import pickle
import random
from xml.etree import ElementTree

import numpy as np
import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from support.positions import STARTS, finished, played


@pytest.fixture(params=STARTS)
def start(request):
    return STARTS[request.param]()


@pytest.fixture
def board(start):
    return played(start, 6 if start.size == 3 else 12)


def state(board):
    return board.cells.tolist(), board.turn, board.moves, board.key(), board.legal_moves()


def turned(array, k):
    return np.rot90(np.flip(array, -1) if k >= 4 else array, k % 4, axes=(-2, -1))


def test_colours_are_the_values_of_their_cells():
    assert (pg.BLACK, pg.WHITE, pg.WIN) == (1, -1, 10**9)
    assert othello.Board().turn is pg.BLACK
    assert gomoku.Board(first=pg.WHITE).turn is pg.WHITE
    assert pickle.loads(pickle.dumps(pg.WHITE)) is pg.WHITE


def test_cells_follow_every_change_without_a_copy(board):
    view, before = board.cells, board.cells.copy()
    assert (view.dtype, view.shape) == (np.int8, (board.size, board.size))
    assert np.shares_memory(view, board.cells)
    for play in (board.push, lambda move: board.push_moves([move])):
        play(board.legal_moves()[0])
        assert view.tolist() == board.copy().cells.tolist() != before.tolist()
        board.pop()
        assert view.tolist() == before.tolist()


def test_cells_are_read_only(board):
    with pytest.raises(ValueError, match="read-only"):
        board.cells[0, 0] = 1
    with pytest.raises(ValueError, match="WRITEABLE"):
        board.cells.setflags(write=True)


def test_cells_outlive_their_board(start, board):
    doomed = board.copy()
    view = doomed.cells
    del doomed
    gc.collect()
    others = [start.copy().cells for _ in range(50)]
    assert view.tolist() == board.cells.tolist() != others[0].tolist()


def test_the_list_the_mask_and_is_legal_agree(board):
    legal, mask = board.legal_moves(), board.legal_mask()
    assert (mask.dtype, mask.shape) == (np.bool_, (board.num_actions,))
    assert np.flatnonzero(mask).tolist() == legal
    assert [move for move in range(-2, board.num_actions + 2) if board.is_legal(move)] == legal


def test_a_finished_game_has_no_moves(start):
    board = finished(start)
    assert board.legal_moves() == []
    assert not board.legal_mask().any()
    assert not any(map(board.is_legal, range(board.num_actions)))
    with pytest.raises(pg.IllegalMoveError, match="the game is over"):
        board.push(0)


def test_pop_retraces_a_whole_game(start):
    end, states = finished(start), []
    for move in end.moves:
        states.append(state(start))
        start.push(move)
    for ply, move in reversed(list(enumerate(end.moves))):
        assert start.pop() == move
        assert state(start) == states[ply] == state(end.rewound(ply))
        assert (start.ply, start.is_over()) == (ply, False)
    with pytest.raises(IndexError):
        start.pop()


def test_a_bad_move_changes_nothing(board):
    before = state(board)
    illegal = int(np.flatnonzero(~board.legal_mask())[0])
    for move in (illegal, -1, board.num_actions, 65536 + before[-1][0], 2**80, "z99", "", (0, 99)):
        assert not board.is_legal(move)
        with pytest.raises(pg.IllegalMoveError):
            board.push(move)
        with pytest.raises(pg.IllegalMoveError, match="move 2"):
            board.push_moves([before[-1][0], -1 if move == illegal else move])
    for move in (None, 1.0, True, b"a1", (1, 2, 3), (0.5, 1)):
        with pytest.raises(TypeError):
            board.push(move)
    assert state(board) == before


def test_a_move_may_be_spelled_in_many_ways(board):
    move = board.legal_moves()[-1]
    name = board.move_name(move)
    pair = divmod(move, board.size)
    if board.game == "lines":
        pair = tuple(divmod(cell, 9) for cell in divmod(move, 81))
    for spelled in (np.int64(move), np.uint16(move), name, f" {name.upper()} ", pair, list(pair)):
        assert board.is_legal(spelled)
        assert board.move_name(spelled) == name
        board.push(spelled)
        assert board.pop() == move


def test_every_move_has_a_name_that_reads_back(start):
    moves = range(start.num_actions)
    assert [start.parse_move(start.move_name(move)) for move in moves] == list(moves)


@pytest.mark.parametrize("text", ["", "a0", "a27", "5f", "\u00e91", "a1x", "a-1", "a" + "9" * 30])
def test_bad_text_is_a_parse_error(start, text):
    with pytest.raises(pg.ParseError):
        start.parse_move(text)


@pytest.mark.parametrize(
    "duplicate",
    [
        lambda board: board.copy(),
        copy.copy,
        copy.deepcopy,
        lambda board: pickle.loads(pickle.dumps(board)),
        lambda board: pickle.loads(pickle.dumps(board, protocol=2)),
    ],
    ids=["method", "copy", "deepcopy", "pickle", "old-pickle"],
)
def test_a_duplicate_has_the_same_past_and_future_and_shares_nothing(start, board, duplicate):
    before, twin = state(board), duplicate(board)
    assert (type(twin), twin, twin.rules, state(twin)) == (type(board), board, board.rules, before)
    assert state(duplicate(finished(twin))) == state(finished(board))
    assert not np.shares_memory(twin.cells, board.cells)
    while twin.moves:
        twin.pop()
    assert (twin, state(board)) == (start, before)


def test_a_set_up_position_survives_pickling(board):
    options = {"preview": (7, 7, 2)} if board.game == "lines" else {"turn": pg.WHITE}
    options.update((name, value) for name, value in board.rules.items() if name != "size")
    set_up = played(type(board).from_array(board.cells, **options), 2)
    twin = pickle.loads(pickle.dumps(set_up))
    assert (twin, twin.rewound(), twin.moves) == (set_up, set_up.rewound(), set_up.moves)


def test_equality_and_keys_ignore_the_order_of_moves():
    for kind, one, other in (
        (othello.Board, "d3c3c4", "c4c3d3"),
        (gomoku.Board, "h8a1i9", "i9a1h8"),
    ):
        assert kind.from_moves(one) == kind.from_moves(other)
        assert kind.from_moves(one).key() == kind.from_moves(other).key()


def test_equality_and_keys_see_the_turn_the_rules_and_the_game():
    boards = [
        *(make() for make in STARTS.values()),
        othello.Board(first=pg.WHITE),
        gomoku.Board(first=pg.WHITE),
        gomoku.Board(size=18),
        gomoku.Board(connect=4),
        gomoku.Board(rule="standard"),
        lines.Board(seed=3, scoring="quadratic"),
        lines.Board.from_array(np.eye(9), preview=(1, 2, 3)),
        lines.Board.from_array(np.eye(9), preview=(1, 2, 4)),
    ]
    assert len({board.key() for board in boards}) == len(boards)
    assert all(boards.count(board) == 1 for board in boards)
    assert othello.Board() != "a board"
    with pytest.raises(TypeError, match="unhashable"):
        hash(othello.Board())


def test_different_positions_have_different_64_bit_keys(start):
    keys, chance = {}, random.Random(0)
    for _ in range(2000):
        if start.is_over():
            start = start.rewound()
        start.push(chance.choice(start.legal_moves()))
        position = (start.cells.tobytes(), start.turn, getattr(start, "preview", None))
        assert keys.setdefault(start.key(), position) == position
    assert min(keys) >= 0
    assert 2**63 < max(keys) < 2**64


def test_rules_make_a_board_of_the_same_kind(board):
    assert type(board)(**board.rules).rules == board.rules


@pytest.mark.parametrize("k", range(8))
def test_a_symmetry_moves_everything_together(board, k):
    image, mapping = board.transformed(k), board.action_map(k)
    assert sorted(mapping) == list(range(board.num_actions))
    assert image.cells.tolist() == turned(board.cells, k).tolist()
    assert np.array_equal(image.observation(), turned(board.observation(), k))
    assert np.array_equal(image.legal_mask()[mapping], board.legal_mask())
    assert (image.turn, image.rules) == (board.turn, board.rules)
    move = board.legal_moves()[0]
    if board.game == "lines":
        assert image.afterstate(mapping[move]) == board.afterstate(move).transformed(k)
    else:
        assert image.moves == mapping[board.moves].tolist()
        image.push(mapping[move])
        board.push(move)
        assert image == board.transformed(k)


@pytest.mark.parametrize("k", [-1, 8, 256])
def test_there_are_only_eight_symmetries(start, k):
    for method in (start.transformed, start.action_map):
        with pytest.raises(ValueError, match="0 to 7"):
            method(k)


@pytest.mark.parametrize("name", [name for name in STARTS if "lines" not in name])
@pytest.mark.parametrize("plies", [3, 4])
def test_a_game_for_two_is_observed_from_the_movers_side(name, plies):
    board = played(STARTS[name](), plies)
    planes = [board.cells == board.turn, board.cells == -board.turn]
    if board.game == "gomoku":
        planes.append(np.full(board.cells.shape, board.turn == pg.BLACK))
    assert board.observation().dtype == np.float32
    assert np.array_equal(board.observation(), planes)


def test_an_observation_overwrites_out_whatever_its_strides(board):
    expected = board.observation()
    batch = np.full((2, *expected.shape), 7, np.float32)
    channels_last = np.full(expected.shape[::-1], 7, np.float32).T
    for out in (batch[1], channels_last):
        assert board.observation(out=out) is out
        assert np.array_equal(out, expected)
    assert (batch[0] == 7).all()


def test_an_unfit_out_is_refused(board):
    out = board.observation()
    with pytest.raises(TypeError, match="float32"):
        board.observation(out.astype(np.float64))
    with pytest.raises(TypeError, match="float32"):
        board.observation(out.astype(out.dtype.newbyteorder()))
    with pytest.raises(ValueError, match="shape"):
        board.observation(out[1:])
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        board.observation(out)


def test_the_text_picture_shows_every_cell(board):
    _, *rows, status = str(board).splitlines()
    symbols = ".1234567" if board.game == "lines" else ".XO"
    assert [row.split()[1:] for row in rows] == [[symbols[c] for c in row] for row in board.cells]
    assert status in repr(board)


def test_the_svg_picture_shows_every_piece(start, board):
    for shown in (board, finished(start)):
        picture = ElementTree.fromstring(shown._repr_svg_())
        circles = picture.iter("{http://www.w3.org/2000/svg}circle")
        pieces = sorted(
            (float(circle.get("cy")), float(circle.get("cx")), circle.get("fill"))
            for circle in circles
            if float(circle.get("r")) > 10
        )
        values = shown.cells[shown.cells != 0].tolist()
        fills = {(value, fill) for value, (_, _, fill) in zip(values, pieces, strict=True)}
        assert len(fills) == len(set(values)) == len({fill for _, fill in fills})


@pytest.mark.parametrize(("module", "size"), [(othello, 8), (gomoku, 15), (lines, 9)])
def test_from_array_names_the_bad_cell(module, size):
    cells = np.zeros((size, size))
    cells[2, 3] = 9
    with pytest.raises(ValueError, match=r"cells\[2, 3\]"):
        module.Board.from_array(cells)


def test_the_canonical_key_is_shared_by_symmetries_and_by_nothing_else(board):
    images = [board.transformed(k) for k in range(8)]
    assert {image.canonical_key() for image in images} == {board.canonical_key()}
    keys, shapes = [], []
    for move in board.legal_moves()[:40]:
        board.push(move)
        keys.append(board.canonical_key())
        shapes.append(min(turned(board.observation(), k).tobytes() for k in range(8)))
        board.pop()
    assert len(set(keys)) == len(set(shapes)) == len(set(zip(keys, shapes, strict=True)))
