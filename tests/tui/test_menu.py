"""The menu, through Textual's pilot."""

import plyground as pg
from plyground import cli, othello
from plyground.tui._choices import Choices, open_session
from plyground.tui._session import PERSON
from plyground.tui._store import Store
from support.pilot import piloted, playing
from support.terminal import GOMOKU_FIVE


@piloted
async def test_escape_asks_and_the_menu_resumes_the_game():
    async with playing(game="othello", players="people") as player:
        await player.type("f5")
        await player.press("escape")
        await player.see("Leave this game?")
        await player.press("escape")
        await player.type("d6")
        await player.press("escape", "m")
        await player.click_on("Resume")
        await player.see("Othello, standard opening: person v person, 2 moves")
        await player.press("enter")
        await player.see("Black to move")
        assert player.moves == ["f5", "d6"]
        await player.press("ctrl+c")
    assert "--resume" in player.app.return_value


@piloted
async def test_the_menu_previews_ten_openings_and_starts_what_was_chosen():
    async with playing(menu=True) as player:
        await player.see("Welcome")
        await player.press("down", "down", "right", "down", "left", "down", "right", "down")
        previews = set()
        for name in othello.OPENINGS:
            assert name.title() in player.text()
            preview = player.app.screen.query_one("#preview").content
            assert preview.plain.count("●") == sum(othello.Board(name).counts())
            previews.add((preview.plain, tuple(preview.spans)))
            await player.press("right")
        assert len(previews) == 10
        await player.press("left", "enter")
        await player.see("Your move")
        assert player.session.board == othello.Board(othello.OPENINGS[-1], pg.WHITE)
        assert player.session.seats == {pg.BLACK: "novice", pg.WHITE: PERSON}


@piloted
async def test_the_menu_works_by_mouse_and_takes_a_students_agent(student):
    student.f = lambda board: board.legal_moves()[0]
    async with playing(menu=True, level="random") as player:
        await player.click_on("Othello")
        await player.click_on("15 x 15")
        await player.click_on("Freestyle")
        await player.click_on("◂        1")
        await player.see("Your own agent")
        await player.click_on("module:callable")
        await player.type("student:g")
        await player.see("Sorry: student has no g.")
        await player.press("backspace", "f")
        await player.click_on("Play  ")
        await player.see("Gomoku, 16x16 standard")
        await player.click("h8")
        await player.until(lambda: player.moves == ["h8", "a16"])


@piloted
async def test_every_choice_in_the_menu_is_a_flag():
    async with playing(menu=True) as player:
        rows = {name.removesuffix("-agent") for name in player.app.screen._rows}
    assert {"game", "level", "mute"} < rows <= set(vars(cli._parser().parse_args(["play"])))


@piloted
async def test_a_network_game_from_the_menu_with_a_take_back_and_a_rematch(tmp_path):
    host = open_session(Choices("gomoku", host="0"), Store(tmp_path / "host"))
    address = host.connection_status()[0].split()[1]

    async def both(condition):
        await player.until(lambda: (host.poll(), condition())[1])

    try:
        async with playing(menu=True, join=address, code=host._link.code) as player:
            await player.press("enter")
            await both(lambda: "Joined the game as White." in player.text())
            host.play("a1")
            host.take_back()
            await player.click_on("Agree")
            await both(lambda: host.board.ply == 0 and player.moves == [])
            for ply, move in enumerate(GOMOKU_FIVE):
                await both(lambda ply=ply: host.board.ply == len(player.moves) == ply)
                await player.click(move) if ply % 2 else host.play(move)
            await player.see("You lose")
            host.restart()
            await player.see("The host offers another")
            await player.press("y")
            await both(lambda: host.board.ply == 0 and player.moves == [])
            assert "Won 0, drawn 0, lost 1" in player.text()
    finally:
        host.close()


@piloted
async def test_the_menu_offers_othello_s_sizes_and_the_largest_fits_the_screen():
    async with playing(menu=True) as player:
        await player.see("Welcome")
        await player.press(*["down"] * 6, "right")
        await player.see("10 x 10")
        await player.press("enter")
        await player.see("Your move")
        await player.type("g6")
        assert (player.session.board.size, player.moves[0]) == (10, "g6")
