"""A host and a guest on loopback."""

import contextlib
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import plyground as pg
from plyground.tui import _link, _network
from plyground.tui._choices import Choices, open_session
from plyground.tui._session import Refused
from support.terminal import OTHELLO_TO_PASS, OTHELLO_WIPEOUT, PATIENCE, wait_until


class Room:
    """Opens sessions and sockets, and closes them after the test."""

    def __init__(self, store, stack):
        self._store, self._stack = store, stack

    def _open(self, choices):
        return self._stack.enter_context(contextlib.closing(open_session(choices, self._store)))

    def host(self, game="othello", host="0", **flags):
        return self._open(Choices.of(game, host=host, **flags))

    def join(self, host, code=None, game=None):
        address = _link.address_text(host._link.address)
        with ThreadPoolExecutor(1) as pool:
            guest = pool.submit(
                self._open, Choices(game, join=address, code=code or host._link.code)
            )
            wait_until(guest.done, host)
        wait_until(lambda: guest.result().connected and host.connected, host, guest.result())
        return guest.result()

    def pair(self, moves=(), **flags):
        host = self.host(**flags)
        guest = self.join(host)
        play(host, guest, moves)
        return host, guest

    def bare_guest(self, host):
        """A socket that has joined, and says whatever the test likes."""
        wire = self._stack.enter_context(socket.create_connection(host._link.address, PATIENCE))
        wire.sendall(line(type="hello", protocol=_link.PROTOCOL, code=host._link.code))
        wait_until(lambda: host.connected, host)
        return wire


@pytest.fixture
def room(store, monkeypatch):
    monkeypatch.setattr(_link, "_REDIAL_SECONDS", 0.02)
    monkeypatch.setattr(_link, "_WRONG_CODE_SECONDS", 0)
    with contextlib.ExitStack() as stack:
        yield Room(store, stack)


def line(**message):
    return json.dumps(message).encode() + b"\n"


def agree(host, guest, ply):
    def settled():
        return host.board.ply == guest.board.ply == ply and not guest.awaits_answer

    wait_until(lambda: settled() and host.connected and guest.connected, host, guest)
    assert host.board.moves == guest.board.moves


def play(host, guest, moves):
    for move in moves:
        mover = host if host.obstacle() is None else guest
        mover.play(move)
        agree(host, guest, mover.board.ply)


def test_a_whole_game_and_another(room):
    host, guest = room.pair(OTHELLO_WIPEOUT, colour="white")
    assert (host.verdict(), guest.verdict()) == ("You lose", "You win!")
    host.restart()
    guest.restart()
    agree(host, guest, 0)
    play(host, guest, ["f5", "d6"])


@pytest.mark.parametrize(
    "flags",
    [
        {"game": "gomoku", "size": 18, "rule": "caro", "first": "white"},
        {"game": "gomoku", "size": 3, "connect": 3},
        {"opening": "pinwheel", "first": "white"},
    ],
)
def test_the_guest_gets_the_hosts_rules(room, flags):
    host, guest = room.pair(**flags)
    assert (guest.board, guest.board.rules) == (host.board, host.board.rules)


def test_a_forced_pass_keeps_both_in_step(room):
    host, guest = room.pair([*OTHELLO_TO_PASS, "c3"])
    assert all("Black has no move and must pass." in side.take_news() for side in (host, guest))


def test_it_listens_on_loopback_unless_told_otherwise(room):
    assert room.host()._link._server.getsockname()[0] == "127.0.0.1"
    assert _link.parse_address("[::1]:7", default_host=_link.LOOPBACK) == ("::1", 7)


@pytest.mark.parametrize("text", ["", "7878", "host:", "host:x", "host:65536", "host:-1"])
def test_a_bad_address_is_refused(text):
    with pytest.raises(ValueError, match="expected ADDRESS:PORT"):
        _link.parse_address(text)


def test_the_guest_needs_the_code_however_it_is_typed(room):
    host = room.host()
    guest = room.join(host, f" {host._link.code.lower().replace('-', ' ')} ")
    with pytest.raises(ValueError, match="the code is wrong"):
        room.join(host, "WRONG-CODÉ")
    play(host, guest, ["f5", "d6"])


def test_nobody_moves_out_of_turn_or_alone(room):
    host = room.host()
    with pytest.raises(Refused, match="the guest is not connected"):
        host.play("f5")
    with pytest.raises(Refused, match="it is Black's turn"):
        room.join(host).play("f5")


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        (line(type="move", ply=1, move="a1", seconds=1), "a1 is illegal"),
        (line(type="move", ply=0, move="d6", seconds=1), "records differ"),
        (line(type="move", ply=1, move="d6", seconds=float("nan")), "seconds must be finite"),
        (line(type="move"), "malformed"),
        (line(type="offer", offer="back", ply=1), "no move to take back"),
        (line(type="game"), "unknown type"),
        (line(type="refused", reason="\x1b[2J"), "\\x1b[2J"),
        (b"\x80\x04K\x01.\n", "not in plyground's protocol"),
        (b"[" * 20_000 + b"\n", "not in plyground's protocol"),
        (b"x" * _link.MAX_MESSAGE_BYTES, "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_message_ends_the_connection_and_not_the_game(room, sent, reason):
    host = room.host()
    wire = room.bare_guest(host)
    host.play("f5")
    wire.sendall(sent)
    wait_until(lambda: not host.connected, host)
    assert reason in host.take_news()[-1]
    assert room.join(host).board.moves == host.board.moves == [37]


def test_the_host_refuses_a_move_out_of_turn(room):
    host = room.host()
    room.bare_guest(host).sendall(line(type="move", ply=0, move="f5", seconds=1))
    wait_until(lambda: not host.connected, host)
    assert host.board.moves == []


@pytest.mark.parametrize("moves", [["f5", "f6"], ["f5", "d6", "c3", "d3"], ["d3"], []])
def test_the_guest_refuses_a_rewritten_record(room, moves):
    host, guest = room.pair(["f5", "d6"])
    host.game = pg.Game.from_board(pg.othello.Board.from_moves(moves))
    host._send_game()
    wait_until(lambda: guest.gave_up, guest)
    assert guest.board == pg.othello.Board.from_moves("f5d6")


def test_the_guest_checks_the_hosts_moves(room):
    host, guest = room.pair()
    host._send("move", ply=0, move="a1", seconds=1)
    wait_until(lambda: guest.gave_up, guest)
    assert "a1 is illegal" in guest.take_news()[-1]


def test_the_largest_game_fits_in_a_message():
    game = pg.Game.from_board(pg.gomoku.Board(26))
    message = _network.describe(game) | {"moves": ["z26"] * 676, "seconds": [9999999.99] * 676}
    assert len(line(**message)) < _link.MAX_MESSAGE_BYTES


@pytest.mark.parametrize("ply", [2, 3])
def test_a_move_sent_as_the_line_drops_arrives_after_rejoining(room, ply):
    host, guest = room.pair(OTHELLO_WIPEOUT[:ply])
    mover = guest if ply % 2 else host
    mover._connection.close()
    mover.play(OTHELLO_WIPEOUT[ply])
    agree(host, guest, ply + 1)
    play(host, guest, OTHELLO_WIPEOUT[ply + 1 :])
    assert guest.game.result == 1


def test_a_guest_who_left_rejoins_with_the_game_intact(room, store):
    host, guest = room.pair(["f5", "d6", "c3"])
    guest.close()
    wait_until(lambda: not host.connected, host)
    guest = room.join(host)
    assert guest.game.clocks == pytest.approx(host.game.clocks, abs=0.02)
    play(host, guest, ["d3"])
    assert {path.stem for path in store.unfinished()} == {host.name, f"{host.name}-guest"}


def test_the_host_cannot_choose_where_the_guest_saves(room):
    host = room.host()
    host.name = "../elsewhere"
    assert "elsewhere" not in room.join(host).name


def test_a_host_who_left_resumes_and_the_guest_returns(room, store):
    host, guest = room.pair(["f5", "d6"], colour="white", code="our own code")
    host.close()
    wait_until(lambda: not guest.connected, guest)
    store.keep(guest.name, guest.game)  # The guest's copy, in the same folder, is the newer.
    host = room.host(host=str(host._link.address[1]), code="our own code", resume="")
    agree(host, guest, 2)
    assert host.people == [pg.WHITE]
    play(host, guest, ["c3", "d3"])


def test_a_silent_line_counts_as_dropped(room, monkeypatch):
    monkeypatch.setattr(_link, "_PING_SECONDS", 0.05)
    monkeypatch.setattr(_link, "_WAKE_SECONDS", 0.05)
    host = room.host()
    room.bare_guest(host)
    wait_until(lambda: not host.connected, host)
    assert "The guest is gone" in host.take_news()[-1]


@pytest.mark.parametrize("drops", [False, True])
@pytest.mark.parametrize(("asker", "ply"), [(0, 2), (1, 1)])
def test_taking_back_needs_the_others_consent(room, asker, ply, drops):
    sides = host, guest = room.pair(["f5", "d6", "c3"])
    asking, asked = sides[asker], sides[1 - asker]
    for agreed in (False, True):
        agree(host, guest, 3)
        asking.take_back()
        wait_until(lambda: asked.question, asked)
        if agreed and drops:
            asked._connection.close()
        asked.answer(agreed)
        wait_until(lambda: not asking.awaits_answer, host, guest)
    # Only the host carries it out, so a guest's lost consent changes nothing.
    agree(host, guest, 3 if drops and asked is guest else ply)


def test_pausing_and_resigning_reach_the_other_side(room):
    host, guest = room.pair(["f5"])
    host.pause(True)
    wait_until(lambda: guest.paused, guest)
    guest.pause(False)
    guest.resign()
    wait_until(host.game.is_over, host)
    assert host.status() == "Black wins by resignation."
