"""Whether a call ended well, and whether what it returned can be used."""

import copy
import inspect
import itertools
import json
import pickle
import re
import sys
import threading
import traceback
from collections.abc import Iterator

import numpy as np

import plyground as pg
from plyground._base import registry
from support import surface
from support.caps import Interrupted, cap_time
from support.misuse.calls import start
from support.misuse.junk import CallbackError

PROMISED = (ValueError, TypeError, IndexError, OSError, pg.Cancelled, pg.Forfeit, CallbackError)
#: Messages of Python's and NumPy's that tell a user nothing about the mistake.
_OBSCURE = re.compile(
    "truth value|unhashable|values to unpack|not supported between|unsupported operand|"
    "index out of|out of bounds|not subscriptable|integer string conversion|broadcast|zip\\(\\)"
)
_LONGEST_MESSAGE = 2500
#: Processor seconds until a call is interrupted, and until one that has not stopped is a hang.
PATIENCE, HANG = 0.15, 20


class Judge:
    """Collects faults: the first of each kind, with the call that showed it."""

    def __init__(self, trail):
        self.faults, self.calls, self._trail = {}, 0, trail

    def fault(self, kind, label):
        self.faults.setdefault(kind, label)

    def attempt(self, label, call, *, allowed=PROMISED, patience=PATIENCE):
        """The call's answer, or the exception that it ended with."""
        self.calls += 1
        # If the process dies, this says where.
        self._trail.seek(0)
        self._trail.write(f"{label[:900]:900}".encode(errors="replace"))
        try:
            with cap_time(HANG, interrupt_after=patience):
                return call()
        except Interrupted as interruption:
            return interruption
        except BaseException as error:
            message = str(error)
            is_clear = len(message) <= _LONGEST_MESSAGE and not _OBSCURE.search(message)
            if not (isinstance(error, allowed) and (is_clear or isinstance(error, OSError))):
                self.fault(_described(error), f"{label} raised {message[:150]!r}")
            return error.with_traceback(None)

    def use(self, label, value, game=None):
        """Uses a result as its owner might."""
        self.attempt(f"using {label}", lambda: _use(value, game))


def _described(error):
    frames = traceback.extract_tb(error.__traceback__)
    last = next((f for f in reversed(frames) if "plyground" in f.filename), frames[-1])
    place = last.filename.rpartition("plyground/")[2]
    return f"{type(error).__name__} at {place}:{last.lineno}"


def assert_is_sound(board):
    if registry.describe(board).is_native:
        assert np.flatnonzero(board.legal_mask()).tolist() == board.legal_moves()
        assert repr(board).startswith(f"<{board.game}.Board")
    else:
        assert repr(board).startswith(f"<{board.game} board")
    assert pickle.loads(pickle.dumps(board)) == board
    assert board._repr_svg_().startswith("<svg")
    if board.legal_moves():
        board.copy().push(pg.Random()(board))


def _use(value, game):
    if isinstance(value, Iterator | list | tuple):
        for item in itertools.islice(value, 2):
            _use(item, game)
    elif isinstance(value, pg.Board):
        assert_is_sound(value)
    elif surface.is_ours(type(value)):
        _read(value)
        if isinstance(value, pg.Agent):
            board = start(game)
            assert board.is_legal(copy.deepcopy(value)(board))
        elif isinstance(value, pg.Evaluator):
            assert copy.deepcopy(value) == value
            value(registry.named(value.game).new_board())
        elif isinstance(value, pg.Game) and registry.describe(value.board).is_native:
            assert pg.formats.loads(pg.formats.dumps(value))[0].board == value.board


def _read(value):
    repr(value), str(value)
    for name, member in surface.members(type(value)).items():
        if not inspect.isroutine(member) and not isinstance(member, staticmethod | classmethod):
            getattr(value, name)
    for name in ("_repr_html_", "_repr_svg_"):
        getattr(value, name, str)()
    if hasattr(value, "to_dict"):
        json.dumps(value.to_dict(), allow_nan=False)


def watch_for_stray_errors(judge):
    """An error on another thread, or in a finalizer, reaches no caller."""

    def note(raised):
        if not isinstance(raised.exc_value, Interrupted):
            judge.fault(f"stray {_described(raised.exc_value)}", repr(raised.exc_value))

    sys.unraisablehook = threading.excepthook = note
