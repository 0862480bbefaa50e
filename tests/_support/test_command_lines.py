"""What Windows leaves to a program, checked on every system."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground._support import command_lines


def split_on_windows(command):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        return command_lines.split(command)


@given(st.lists(st.text("a \t\\\"'#", max_size=6), max_size=4))
def test_splitting_undoes_pythons_own_quoting_for_windows(words):
    assert split_on_windows(subprocess.list2cmdline(["engine", *words])) == ["engine", *words]


def test_a_windows_path_needs_no_quotes(tmp_path):
    assert split_on_windows(r"C:\Users\O'Brien\edax.exe -gtp") == [
        r"C:\Users\O'Brien\edax.exe",
        "-gtp",
    ]
    assert split_on_windows(r"\\server\share\edax -l 5") == [r"\\server\share\edax", "-l", "5"]
    (tmp_path / "my edax.exe").touch()
    for name in ("my edax.exe", "my edax"):
        assert split_on_windows(f"{tmp_path / name} -gtp") == [str(tmp_path / name), "-gtp"]


def test_wildcards_become_the_files_that_they_match(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.ggf", "a.ggf", "[1].sgf", "1.sgf"):
        (tmp_path / name).touch()
    given = ["*.ggf", "[1].s?f", "[1].sgf", "Who wins?", "*.pgn"]
    expected = ["a.ggf", "b.ggf", "[1].sgf", "[1].sgf", "Who wins?", "*.pgn"]
    assert command_lines.with_wildcards_expanded(given) == expected
