"""Whole games and every key, through Textual's pilot."""

import threading

import pytest
from textual import events

import plyground as pg
from plyground import gomoku, lines, othello
from plyground.tui._choices import Choices, open_session
from plyground.tui._screens import board as board_view
from plyground.tui._screens import entry
from plyground.tui._session import PERSON, Session
from support.pilot import piloted, playing
from support.terminal import GOMOKU_FIVE, OTHELLO_TO_PASS, OTHELLO_WIPEOUT


def seated(board, store):
    game = pg.Game.from_board(board)
    return Session(game, dict.fromkeys(game.players, PERSON), store)


@pytest.mark.parametrize("means", ["arrows", "mouse", "typing"])
@pytest.mark.parametrize(
    ("game", "moves", "outcome"),
    [
        ("othello", OTHELLO_WIPEOUT, "Black wins, 13 to 0."),
        ("gomoku", GOMOKU_FIVE, "Black wins in 9 moves."),
    ],
)
@piloted
async def test_two_people_play_a_whole_game_and_start_another(game, moves, outcome, means):
    async with playing(game=game, players="people") as player:
        for move in moves:
            if means == "arrows":
                await player.steer(player.session.board.parse_move(move))
                await player.press("enter")
            else:
                await (player.click if means == "mouse" else player.type)(move)
        await player.see("Another game")
        assert outcome in player.text()
        assert (player.moves, player.bells) == (moves, len(moves))
        await (player.click_on("Another game") if means == "mouse" else player.press("enter"))
        await player.see("Black to move")
        assert player.moves == []
        assert "Black 1, drawn 0, White 0" in player.text()


@pytest.mark.parametrize("means", ["mouse", "keys"])
@piloted
async def test_a_whole_game_of_color_lines_enters_the_best_scores(means):
    mirror = lines.Board(5)
    async with playing(game="lines", seed=5) as player:
        while not mirror.is_over():
            # A few good moves score; careless ones then fill the board.
            move = pg.Expectimax()(mirror) if mirror.score == 0 else mirror.legal_moves()[0]
            if means == "mouse":
                await player.click(*mirror.move_name(move).split("-"))
            elif mirror.ply < 2:
                for cell in divmod(move, 81):
                    await player.steer(cell)
                    await player.press("enter")
            else:
                await player.type(mirror.move_name(move).replace("-", ""))
            mirror.push(move)
        await player.see("A new best score!")
        assert player.session.board.moves == mirror.moves
        assert f"Game over: {mirror.score} points" in player.text()
        await player.press("enter")
        await player.see("Your move")
        assert f"Best {mirror.score}" in player.text()
        assert player.session.board.seed != 5


@piloted
async def test_a_person_loses_to_the_computer_and_the_tally_says_so():
    async with playing(game="gomoku", level="classic", colour="white") as player:
        for point in ("a1", "o1", "e1", "k1", "h1", "a4", "o4"):
            await player.until(lambda: player.session.agent_to_move() is None)
            if not player.session.game.is_over():
                await player.click(point)
        await player.see("You lose")
        assert "Won 0, drawn 0, lost 1" in player.text()
        await player.press("q")
    assert player.app.return_value == "Thanks for playing. Goodbye!"


@piloted
async def test_two_agents_play_a_whole_game_that_can_be_paused(store):
    flags = {"players": "watch", "size": 3, "connect": 3, "level": "alphabeta:depth=9"}
    session = open_session(Choices.of("gomoku", **flags), store)
    session.pause(True)
    async with playing(session=session) as player:
        await player.pilot.pause(0.2)
        assert (player.moves, "Paused" in player.text()) == ([], True)
        await player.press("ctrl+p")
        await player.see("A draw in 9 moves.")


@piloted
async def test_the_cursor_wraps_at_every_edge():
    async with playing(game="gomoku", size=5, players="people") as player:
        for keys, point in (("up", "c1"), ("left", "e1"), ("down", "e3"), ("right", "c3")):
            await player.press(*[keys] * 3)
            assert player.at(point) == "[+]"


@piloted
async def test_keys_that_arrive_together_are_obeyed_in_order():
    async with playing(game="gomoku", players="people") as player:
        for key in ("left", "enter", "up", "up", "enter", "a", "1", "enter", "up", "enter"):
            player.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await player.until(lambda: len(player.moves) == 4)
        assert player.moves == ["g8", "g10", "a1", "a2"]


@piloted
async def test_othello_shows_flip_counts_and_discs_and_can_hide_them():
    async with playing(game="othello", players="people") as player:
        await player.type("f5", "d6", "c3", "d3", "c4")
        board = player.session.board
        for square in range(64):
            shown = player.at(board.move_name(square)).strip()
            if not board.cells.flat[square]:
                assert shown == (str(len(board.flips(square))) if board.is_legal(square) else "")
        black, white = (
            next(r for r in player.rows() if f"●  {s}" in r) for s in ("Black", "White")
        )
        assert (black.split()[-2], white.split()[-2]) == ("6", "3")
        assert ("▶" in black, "▶" in white) == (False, True)
        assert "2. c3     d3" in player.text()
        await player.press("ctrl+f")
        assert {player.at(board.move_name(move)) for move in board.legal_moves()} == {"   "}


@piloted
async def test_a_forced_pass_is_announced(store):
    async with playing(session=seated(othello.Board.from_moves(OTHELLO_TO_PASS[:-1]), store)) as p:
        await p.click(OTHELLO_TO_PASS[-1])
        await p.see("Black has no move and must pass.")
        assert "White to move" in p.text()


@piloted
async def test_gomoku_marks_the_last_move_the_forbidden_points_and_the_five(store):
    board = gomoku.Board.from_moves("h8 a1 g8 a3 f7 a5 f6 a7", rule="renju")
    async with playing(session=seated(board, store)) as player:
        await player.steer(0)
        assert (player.at("a7"), player.at("f8")[1]) == ("(●)", "\N{MULTIPLICATION SIGN}")
        await player.click("f8")
        await player.see("f8 is illegal: it is forbidden for Black as a double-three.")
        await player.click("o1", "a2", "o3", "a4")
        await player.see("White wins!")
        await player.press("escape")
        assert {player.at(f"a{row}") for row in range(1, 6)} == {"*●*"}


@piloted
async def test_a_refused_move_says_why():
    async with playing(game="othello", players="people") as player:
        for text, reason in (
            ("a1", "a1 is illegal: it flips no disc."),
            ("d4", "d4 is illegal: the square is taken."),
            ("[/z]", '"[/z]" is not on this board'),
            ("b", "There is no move to take back."),
        ):
            await player.type(text)
            await player.see(reason)
        await player.press("ctrl+p")
        await player.click("f5")
        await player.see("The game is paused.")
        assert player.moves == []


@piloted
async def test_b_takes_back_a_move_and_the_reply_yet_b_moves_can_be_typed(monkeypatch):
    async with playing(game="gomoku", level="classic") as player:
        for ply, point in ((2, "h8"), (4, "b2")):
            await player.type(point)
            await player.until(lambda ply=ply: len(player.moves) == ply)
        played = player.moves
        assert played[::2] == ["h8", "b2"]
        monkeypatch.setattr(entry, "B_SECONDS", 0.01)
        await player.press("b")
        await player.until(lambda: player.moves == played[:2])
        # A slow typist's row number shows that the b was a column after all.
        await player.type("12")
        await player.until(lambda: player.moves[:5] == [*played, "b12"])
        await player.until(lambda: len(player.moves) == 6)
        await player.press("b", "b", "b")
        await player.until(lambda: player.moves == [])


@pytest.mark.parametrize("way_out", ["undo", "quit"])
@pytest.mark.parametrize("level", ["student:forever", "alphabeta:depth=40"])
@piloted
async def test_undo_and_quit_interrupt_the_computer(student, level, way_out):
    def forever(board):
        while True:
            threading.Event().wait(0.01)

    student.forever = forever
    async with playing(game="othello", level=level) as player:
        await player.click("f5")
        await player.until(lambda: getattr(player.table._search, "_in_agent", False))
        thought = player.table._search
        assert "White is thinking" in player.text()
        await (player.type("undo") if way_out == "undo" else player.press("escape", "enter"))
        if way_out == "undo":
            assert thought.done.wait(20)
            assert player.moves == []
    assert thought.done.wait(20)
    assert isinstance(thought.error, pg.Cancelled)


@piloted
async def test_a_failing_agent_is_reported_and_the_game_is_kept(student, store):
    student.broken = lambda board: {}["[bold]"]
    async with playing(game="othello", level="student:broken") as player:
        await player.click("f5")
        await player.see("KeyError")
        assert "test_app.py, line" in player.text()
        assert "[bold]" in player.text()
        assert player.session.paused
    assert pg.load(store.unfinished()[0])[0].moves == [37]


@piloted
async def test_a_hint_finds_the_win_and_enter_plays_it(store):
    async with playing(session=seated(gomoku.Board.from_moves(GOMOKU_FIVE[:-1]), store)) as player:
        await player.press("tab")
        await player.see("Hint: ")
        await player.press("enter")
        await player.see("Black wins!")


@piloted
async def test_the_ball_is_seen_on_each_cell_of_its_path(store, monkeypatch):
    monkeypatch.setattr(board_view, "FRAME_SECONDS", 1000)
    cells = [[0] * 9 for _ in range(9)]
    cells[0][:2], cells[1][1], cells[8] = [1, 2], 3, [4, 5, 6, 7, 0, 0, 0, 0, 0]
    board = lines.Board.from_array(cells, (5, 6, 7))
    async with playing(session=seated(board, store)) as player:
        symbols = [player.at(cell)[1] for cell in ("a1", "b1", "b2", "a9", "b9", "c9", "d9")]
        assert len(set(symbols)) == 7
        assert "Next  " + "".join(f"▐{symbol}▌" for symbol in symbols[4:]) in player.text()
        await player.click("e5")
        await player.see("Pick a ball first")
        await player.click("a1", "c1")
        for cell in ("a2", "a3", "b3", "c3", "c2", "c1"):
            await player.until(lambda cell=cell: player.at(cell)[1] == symbols[0])
            assert player.at("a1")[1] != symbols[0]
            player.table.view._next_frame()


@piloted
async def test_restarting_color_lines_asks_and_keeps_the_old_game(store):
    async with playing(game="lines", seed=1) as player:
        await player.press("tab")
        await player.see("Hint: ")
        await player.press("enter", "ctrl+r", "escape")
        assert len(player.moves) == 1
        await player.press("ctrl+r", "y")
        await player.until(lambda: player.moves == [])
    assert [pg.load(path)[0].board.seed for path in store.unfinished()] == [1]


@piloted
async def test_help_mute_and_the_clickable_keys():
    async with playing(game="othello", players="people") as player:
        await player.press("question_mark")
        await player.see("How to play Othello")
        assert "resign, scores or quit." in player.text()
        await player.press("escape")
        await player.click_on("mute")
        await player.type("f5")
        assert player.bells == 0
        await player.press("ctrl+o")
        await player.type("d6")
        assert player.bells == 1


@piloted
async def test_saving_to_a_file_asks_before_replacing_one(tmp_path):
    async with playing(game="othello", players="people") as player:
        for move in ("f5", "d6"):
            await player.type(move)
            await player.press("ctrl+s")
            await player.type("g")
        await player.see("Replace this file?")
        assert len(pg.load(tmp_path / "g.json")[0].moves) == 1
        await player.press("y")
        await player.see("Saved to g.json.")
    assert len(pg.load(tmp_path / "g.json")[0].moves) == 2


@piloted
async def test_18_by_18_fits_80_by_24_and_a_small_terminal_gets_a_message():
    async with playing(game="gomoku", size=18, players="people") as player:
        await player.click("a18", "r18", "a1", "r1")
        assert player.moves == ["a18", "r18", "a1", "r1"]
        assert "Esc leave" in player.rows()[23]
        await player.pilot.resize_terminal(60, 20)
        await player.see("too small: it is 60x20")
        await player.type("h8")
        await player.pilot.resize_terminal(100, 30)
        await player.see("Black to move")
        assert len(player.moves) == 4


@piloted
async def test_the_largest_board_says_what_it_needs():
    async with playing(game="gomoku", size=26, players="people") as player:
        await player.see("88x30")
        await player.pilot.resize_terminal(88, 30)
        await player.see("Black to move")
        await player.click("z1", "a26")
        assert player.moves == ["z1", "a26"]


@pytest.mark.parametrize(("game", "moves"), [("othello", ["f5", "d6"]), ("gomoku", ["h8", "c3"])])
@piloted
async def test_without_colour_the_sides_differ_by_symbol(game, moves, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with playing(game=game, players="people") as player:
        await player.click(*moves)
        assert [player.at(move)[1] for move in moves] == ["X", "O"]
        strips = player.app.screen._compositor.render_strips()
        styles = {segment.style for strip in strips for segment in strip if segment.style}
        assert all(c is None or c.is_default for s in styles for c in (s.color, s.bgcolor))
