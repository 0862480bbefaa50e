"""Ending the searches of daemon threads before the interpreter does.

Python ends such a thread wherever it next wants the GIL. Inside a callback that would be among
the extension's frames, which aborts the process.
"""

import ctypes
import sys
import threading
import time
import traceback

from plyground import _core

#: Work notices within this time that it has been stopped, unless a callback of the user's is slow.
_GRACE_SECONDS = 0.25
_PAUSE_SECONDS = 0.002


def _has_ended() -> bool:
    deadline = time.monotonic() + _GRACE_SECONDS
    while _core.stop_other_threads() and time.monotonic() < deadline:
        time.sleep(_PAUSE_SECONDS)
    return not _core.stop_other_threads()


def wait_for_other_threads() -> None:
    """Waits for stopped work to end, and raises `SystemExit` in a callback that keeps it up."""
    if len(sys._current_frames()) == 1 or _has_ended():
        return
    for thread, top in sys._current_frames().items():
        modules = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(top))
        if thread != threading.get_ident() and any(m.startswith("plyground") for m in modules):
            exception = ctypes.py_object(SystemExit)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)
    _has_ended()
