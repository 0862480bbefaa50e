"""Writing files where they are not plain local ones."""

import errno
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import plyground as pg
from plyground import formats, othello
from plyground._support import files
from support.fresh_python import environment, output_of

posix = pytest.mark.skipif(os.name != "posix", reason="it needs /dev and named pipes")


@pytest.fixture(autouse=True)
def _in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "url", ["s3://bucket/run.json", Path("gs://bucket/run.json"), "simplecache::s3://b/run.json"]
)
@pytest.mark.parametrize(
    "use",
    [
        formats.load,
        formats.iter_games,
        pg.Evaluator.load,
        lambda url: formats.save([], url),
        lambda url: formats.save([], url, format="wthor"),
        lambda url: othello.SquareEvaluator().save(url),
        lambda url: pg.viz.board(othello.Board()).save(f"{url}.svg"),
        lambda url: pg.course.copy_notebooks(url),
        lambda url: pg.tune.by_play(othello.SquareEvaluator(), othello.Board(), checkpoint=url),
    ],
)
def test_a_url_is_refused_with_a_way_to_reach_it(use, url):
    with pytest.raises(ValueError, match=r"is a URL.*mount the storage"):
        use(url)
    assert os.listdir() == []


@posix
def test_a_folder_with_a_colon_is_a_path():
    os.mkdir("s3:")
    files.write_bytes(Path("./s3:/a"), b"kept")
    assert files.read_bytes("./s3:/a", 9) == b"kept"
    assert files.local("C://data") == "C://data"


@pytest.mark.parametrize(
    "name",
    [
        "棋" * 80 + ".json",
        "a" + "棋" * 84,
        pytest.param("x" * 255, marks=pytest.mark.not_under("Wine", reason="long paths fail")),
    ],
)
def test_the_longest_names_are_saved(name):
    files.write_bytes(name, b"old")
    files.write_bytes(name, b"new")
    assert (os.listdir(), Path(name).read_bytes()) == ([name], b"new")


@pytest.mark.parametrize(("call", "code"), [("chmod", errno.EPERM), ("fsync", errno.EINVAL)])
def test_a_file_system_need_not_offer_modes_or_syncing(call, code, monkeypatch):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    Path("a").write_bytes(b"old")
    monkeypatch.setattr(os, call, refuse)
    files.write_bytes("a", b"new")
    assert (os.listdir(), Path("a").read_bytes()) == (["a"], b"new")


def test_a_failed_sync_keeps_the_old_file(monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left")

    Path("a").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space left: 'a'"):
        files.write_bytes("a", b"new")
    assert (os.listdir(), Path("a").read_bytes()) == (["a"], b"old")


@posix
def test_standard_output_is_appended_to_or_piped():
    os.symlink("/dev/stdout", "link")
    code = (
        "from plyground._support import files; print('printed')\n"
        "for path in ('/dev/stdout', '/dev/fd/1', 'link'): files.write_bytes(path, b'x')"
    )
    command = [sys.executable, "-c", code]
    Path("log").write_bytes(b"earlier\n")
    with open("log", "ab") as log:
        subprocess.run(command, stdout=log, env=environment(), check=True)
    assert Path("log").read_bytes() == b"earlier\nprinted\nxxx"
    assert subprocess.check_output(command, env=environment()) == b"printed\nxxx"


@posix
def test_a_named_pipe_is_written_and_stays_one():
    os.mkfifo("pipe")
    writer = threading.Thread(target=othello.SquareEvaluator().save, args=["pipe"])
    writer.start()
    assert pg.Evaluator.load("pipe") == othello.SquareEvaluator()
    writer.join()
    assert Path("pipe").is_fifo()


def test_a_progress_bar_leaves_the_start_method_open():
    code = """
        import io, multiprocessing, sys
        from plyground._support import progress
        progress.DELAY_SECONDS = 0
        sys.stderr = screen = type("Screen", (io.StringIO,), {"isatty": lambda _: True})()
        with progress.Progress(2, "games") as bar:
            bar(1)
        sys.stderr = sys.__stderr__
        multiprocessing.set_start_method("spawn")
        print("games" in screen.getvalue())
    """
    assert output_of(code) == "True"


def held_open(monkeypatch, attempts):
    """Has `os.replace` fail so many times, as on Windows while another program has the file."""
    replace, refusals = os.replace, iter(range(attempts))

    def refusing(old, new):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied", old)
        replace(old, new)

    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr(files.time, "sleep", lambda _: None)


def test_a_file_that_is_open_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    held_open(monkeypatch, 5)
    files.write_bytes(tmp_path / "marks.csv", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"marks.csv": b"new"}


def test_what_cannot_replace_an_open_file_is_kept_beside_it(tmp_path, monkeypatch):
    (path := tmp_path / "marks.csv").write_bytes(b"old")
    held_open(monkeypatch, 0 if os.name == "nt" else 100)
    with path.open(), pytest.raises(PermissionError, match=r"another program.*marks\.new1\.csv"):
        files.write_bytes(path, b"new")
    found = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert found == {"marks.csv": b"old", "marks.new1.csv": b"new"}
