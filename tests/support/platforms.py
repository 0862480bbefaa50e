"""What stands between the tests and the machine, and what that makes impossible."""

import concurrent.futures
import importlib
import os
import platform
import socket
import subprocess
import sys
import sysconfig
import threading
import traceback
from pathlib import Path

import pytest

import plyground as pg
from plyground._support import browser

#: "Wine", "qemu", "Pyodide" or None.
RUNTIME = "Pyodide" if sys.platform == "emscripten" else os.environ.get("PLYGROUND_EMULATOR")

_IS_ARM = platform.machine().lower() in ("aarch64", "arm64")
#: The instruction sets of this family of processors.
LEVELS = ["scalar", "neon"] if _IS_ARM else ["scalar", "avx2", "avx512"]

#: The packages that Pyodide has only on its own server, or not at all.
_ABSENT = {
    *("matplotlib", "pyarrow", "pandas", "polars", "duckdb", "psutil", "nbclient", "nbformat"),
    *("dask", "distributed", "textual", "gymnasium", "pettingzoo", "_multiprocessing", "resource"),
}

#: For a case that nests JSON very deeply.
deep_json = pytest.mark.not_under("Pyodide", reason="Python's own parser overflows the stack")


def reader(name):
    """Another library that reads Parquet."""
    if name == "polars" and sysconfig.get_config_var("Py_GIL_DISABLED"):
        return pytest.importorskip(name, reason="Polars has no wheel for free-threaded Python")
    return importlib.import_module(name)


def _is_asked_by_library():
    """Whether the nearest caller outside Python's own modules is plyground."""
    files = (Path(frame.filename) for frame in reversed(traceback.extract_stack()[:-2]))
    caller = next(file for file in files if not file.is_relative_to(Path(os.__file__).parent))
    return caller.is_relative_to(Path(pg.__file__).parent)


def _skip_if_tests_ask(owner, name, lacked):
    """A test that needs it cannot apply. If the library asks for it, that is a fault."""

    def refuse(*_, **__):
        assert not _is_asked_by_library(), f"plyground asked a browser for {lacked}"
        pytest.skip(f"a browser has no {lacked}")

    setattr(owner, name, refuse)


def _reason_to_skip(error):
    while error is not None:
        if isinstance(error, ImportError) and (error.name or "").partition(".")[0] in _ABSENT:
            return f"this Pyodide has no {error.name.partition('.')[0]}"
        error = error.__cause__ or error.__context__
    return None


class SkipWhatABrowserLacks:
    """A pytest plugin that skips each test where it first meets a limit of the browser's."""

    def __init__(self):
        browser.refuse = lambda _, lacked: pytest.skip(f"a browser has no {lacked}")
        browser.load = lambda package, _: pytest.skip(f"this Pyodide has no {package}")
        _skip_if_tests_ask(threading.Thread, "start", "threads")
        _skip_if_tests_ask(concurrent.futures.ThreadPoolExecutor, "__init__", "threads")
        _skip_if_tests_ask(concurrent.futures.ProcessPoolExecutor, "__init__", "processes")
        _skip_if_tests_ask(subprocess.Popen, "__init__", "processes")
        _skip_if_tests_ask(os, "fork", "processes")
        _skip_if_tests_ask(os, "mkfifo", "named pipes")
        _skip_if_tests_ask(socket.socket, "__init__", "sockets")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self):
        try:
            return (yield)
        except Exception as error:
            if reason := _reason_to_skip(error):
                pytest.skip(reason)
            raise

    pytest_runtest_setup = pytest_runtest_call

    def pytest_pycollect_makemodule(self, module_path, parent):
        return _Module.from_parent(parent, path=module_path)


class _Module(pytest.Module):
    def collect(self):
        try:
            return super().collect()
        except Exception as error:
            if reason := _reason_to_skip(error):
                pytest.skip(reason, allow_module_level=True)
            raise
