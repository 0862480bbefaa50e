"""Sessions, levels and the data folder, without any interface."""

import shutil
import sys
from pathlib import Path

import pytest

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.tui import _levels, _session, _store, _words
from plyground.tui._choices import Choices, open_session
from plyground.tui._session import Refused
from support.terminal import OTHELLO_TO_PASS, OTHELLO_WIPEOUT

FIXTURES = Path(__file__).parents[1] / "fixtures"


def played(store, moves, game="othello", **flags):
    session = open_session(Choices.of(game, **flags), store)
    for move in moves:
        session.commit(move, 1)
    return session


@pytest.mark.parametrize(
    ("flags", "black", "white"),
    [
        ({}, "person", "stability"),
        ({"colour": "white", "level": "1"}, "random", "person"),
        ({"players": "people"}, "person", "person"),
        ({"players": "watch", "black": "HISTORY"}, "history", "stability"),
        ({"black": "minimax:depth=1"}, "minimax:depth=1", "person"),
        ({"white": "person"}, "stability", "person"),
        ({"white": "novice"}, "person", "novice"),
        ({"black": "random", "white": "novice"}, "random", "novice"),
    ],
)
def test_the_flags_fill_the_seats(store, flags, black, white):
    assert played(store, [], **flags).seats == {pg.BLACK: black, pg.WHITE: white}


@pytest.mark.parametrize(
    "board", [othello.Board(), gomoku.Board(7, "renju"), gomoku.Board(3, connect=3), lines.Board()]
)
def test_every_level_on_offer_can_move(board):
    names = [level.name for level in _levels.levels(board)]
    assert {_levels.default_level(board), _levels.hint_level(board)} <= set(names)
    assert all(board.is_legal(_levels.make_agent(name, board)(board)) for name in names)


@pytest.mark.parametrize(("colour", "ply"), [("black", 14), ("white", 15)])
def test_taking_back_goes_past_a_forced_pass(store, colour, ply):
    session = played(store, OTHELLO_TO_PASS, colour=colour)
    assert session.board.moves[-1] == othello.PASS
    session.take_back()
    assert (session.board.ply, session.obstacle()) == (ply, None)


def test_the_computers_opening_move_cannot_be_taken_back(store):
    with pytest.raises(Refused, match="no move to take back"):
        played(store, ["f5"], colour="white").take_back()


def test_only_the_movers_clock_runs_and_not_while_paused(store, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(_session.time, "monotonic", lambda: now[0])
    session = played(store, [], players="people")
    for seconds, action in (
        (3, lambda: session.pause(True)),
        (100, lambda: session.pause(False)),
        (2, lambda: session.play("f5")),
        (7, lambda: None),
    ):
        now[0] += seconds
        action()
    assert session.clocks() == {pg.BLACK: 5, pg.WHITE: 7}


def test_the_tally_outlives_the_run_and_counts_a_game_once(store):
    session = played(store, OTHELLO_WIPEOUT, colour="white")
    session.take_back()
    session = open_session(Choices(resume=""), store)
    for move in OTHELLO_WIPEOUT[-2:]:
        session.commit(move, 1)
    played(store, OTHELLO_WIPEOUT)
    played(store, OTHELLO_WIPEOUT)
    assert played(_store.Store(), []).standing == "Won 2, drawn 0, lost 1"
    assert played(store, [], level="random").standing == "Won 0, drawn 0, lost 0"
    assert store.unfinished() == []


def test_each_game_resumes_with_its_rules_players_and_clocks(store):
    deal = lines.Board(9, scoring="klines")
    sessions = [
        played(store, ["h8", "b2"], "gomoku", size=18, rule="caro", first="white", level="club"),
        played(store, deal.legal_moves()[:1], "lines", seed=9, scoring="klines"),
        played(store, othello.Board("ring").legal_moves()[:1], opening="ring", colour="white"),
    ]
    for before in sessions:
        after = open_session(Choices(before.board.game, resume=""), store)
        assert (after.board, after.board.moves) == (before.board, before.board.moves)
        assert (after.seats, after.name) == (before.seats, before.name)
        assert after.game.clocks == before.game.clocks
        assert _words.variant(after.board) == _words.variant(before.board)


def test_a_resumed_game_can_change_its_level_and_keeps_the_persons_side(store):
    played(store, ["f5"], colour="white")
    session = open_session(Choices(resume="", level="random"), store)
    assert session.seats == {pg.BLACK: "random", pg.WHITE: "person"}


def test_someone_elses_file_cannot_choose_code_to_run(store, tmp_path):
    (tmp_path / "visitor.py").write_text("open('ran', 'w').close()\nmove = min\n")
    game = othello.Game()
    game.headers["WhiteSeat"] = "visitor.py:move"
    pg.save([game], tmp_path / "gift.json")
    with pytest.raises(ValueError, match="give it as --white if you trust it"):
        open_session(Choices(resume="gift.json"), store)
    assert not (tmp_path / "ran").exists()


def test_the_best_scores_are_the_ten_highest_with_a_game_once(store):
    for score in range(15):
        store.rank("rules", f"game {score}", score)
    store.rank("rules", "game 14", 13)
    store.rank("rules", "game 13", 20)
    assert [row["score"] for row in store.scores()["best"]["rules"]] == [20, 14, *range(12, 4, -1)]


def test_scores_of_format_1_still_load(store):
    store.folder.mkdir()
    shutil.copy(FIXTURES / "scores-v1.json", store.folder / "scores.json")
    assert played(store, [], level="history").standing == "Won 3, drawn 1, lost 2"
    assert played(store, [], "lines").standing == "Best 120, 45"


@pytest.mark.parametrize(
    "content",
    [
        "{",
        '{"format": "plyground-scores", "version": 2}',
        '{"format": "plyground-scores", "version": 1, "tally": {"x": [1]}, "best": {}}',
    ],
)
def test_an_unreadable_scores_file_is_reported_and_left_alone(store, content):
    store.folder.mkdir()
    (store.folder / "scores.json").write_text(content)
    session = played(store, OTHELLO_WIPEOUT)
    assert "scores.json" in session.take_news()[-1]
    assert (store.folder / "scores.json").read_text() == content
    assert session.is_saved


def test_play_goes_on_when_the_game_cannot_be_saved(store):
    store.folder.write_text("a file in the folder's place")
    session = played(store, ["f5", "d6"])
    assert session.take_news()[-1].startswith("The game was not saved")
    assert "kept" not in session.farewell()


def test_the_data_folder_with_and_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.delenv("PLYGROUND_DATA")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr("platformdirs.user_data_path", lambda name, **_: tmp_path / "share" / name)
    assert _store.data_folder() == tmp_path / "share" / "plyground"
    with monkeypatch.context() as bare:
        bare.setitem(sys.modules, "platformdirs", None)
        assert _store.data_folder() == tmp_path / ".plyground"
    (tmp_path / ".plyground").mkdir()
    assert _store.data_folder() == tmp_path / ".plyground"


def test_a_game_saved_by_the_first_version_resumes(store):
    (store.folder / "unfinished").mkdir(parents=True)
    name = "2026-01-02-030405-othello-abcd.json"
    shutil.copy(FIXTURES / "saved-game-v1.json", store.folder / "unfinished" / name)
    session = open_session(Choices(resume=""), store)
    assert session.board == othello.Board.from_moves("f5d6c3")
    assert session.seats == {pg.BLACK: "history", pg.WHITE: _session.PERSON}
    assert session.game.clocks == {pg.BLACK: 3, pg.WHITE: 1.5}
