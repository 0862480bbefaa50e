"""Games and helpers for the tests of `plyground play`."""

import time

#: The shortest game of Othello: Black wins 13 to 0.
OTHELLO_WIPEOUT = ["e6", "f4", "e3", "f6", "g5", "d6", "e7", "f5", "c5"]
#: After these Black must pass, and White then has c3, g3 and b4.
OTHELLO_TO_PASS = "e6 f6 c4 c5 c6 d6 g7 f4 g4 g6 e7 h8 h6 g5 g8 f8".split()  # noqa: SIM905
#: Black makes five from h8 to l8.
GOMOKU_FIVE = ["h8", "h9", "i8", "i9", "j8", "j9", "k8", "k9", "l8"]

PATIENCE = 30


def wait_until(condition, *sessions):
    """Polls the sessions until the condition holds."""
    deadline = time.monotonic() + PATIENCE
    while True:
        for session in sessions:
            session.poll()
        if condition():
            return
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
