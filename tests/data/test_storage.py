"""Nothing that was finished is lost, and nothing that is not ours is touched."""

import json
import os
import shutil
import sys
import time

import pytest

import plyground as pg
from plyground import gomoku, othello
from support.datasets import contents, same_rows, shard_files
from support.fresh_python import environment, output_of
from support.positions import first_move
from support.processes import IS_WINDOWS, interruptible, stop, watched


def run(out, agent=None, **changes):
    options = {"games": 12, "shard_games": 3, **changes}
    return pg.selfplay(othello.Board(), agent or pg.MCTS(5), out=out, **options)


@pytest.fixture
def out(tmp_path):
    run(tmp_path / "data")
    return tmp_path / "data"


@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_a_stopped_run_opens_and_resumes(how, tmp_path):
    out, options = tmp_path / "data", {"games": 300, "shard_games": 2}
    command = "selfplay othello mcts:simulations=30 --games 300 --shard-games 2 --out"
    line = [sys.executable, "-m", "plyground", *command.split(), out]
    with interruptible(line, env=environment()) as writer:
        while len(shard_files(out)) < 2 and writer.poll() is None:
            time.sleep(0.002)
        # On Windows, the interpreter of a virtual environment is a child of its launcher.
        family = [watched(writer.pid), *watched(writer.pid).children()]
        for process in family:
            process.suspend()
        with pytest.raises(ValueError, match="being written by another run"):
            run(out, pg.MCTS(30), **options)
        stop(writer, how)
        for process in family if how == "ctrl-c" else ():
            process.resume()
    assert writer.returncode == {"ctrl-c": 130, "kill": 1 if IS_WINDOWS else -9}[how]
    with pytest.warns(UserWarning, match="unfinished"):
        partial = pg.Dataset.open(out)
    assert (partial.complete, partial.num_games) == (False, 2 * len(shard_files(out)))
    kept = {path: path.stat().st_mtime_ns for path in shard_files(out)}
    assert same_rows(run(out, pg.MCTS(30), **options), run(None, pg.MCTS(30), **options))
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert pg.Dataset.open(out).complete


@pytest.mark.skipif(IS_WINDOWS, reason="Windows has no limit on the size of a file")
def test_a_full_disk_leaves_only_whole_files(out):
    whole, size = contents(out), shard_files(out)[2].stat().st_size
    shard_files(out)[2].unlink()
    said = output_of(f"""
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, ({size // 2},) * 2)
        try:
            pg.selfplay(othello.Board(), pg.MCTS(5), 12, out={str(out)!r}, shard_games=3)
        except OSError as error:
            print(error)
    """)
    assert "shard-000002" in said
    assert len(whole.items() - contents(out).items()) == len(whole) - len(contents(out)) == 1
    run(out)
    assert contents(out) == whole


def test_a_half_written_file_is_cleared_away(out):
    whole = contents(out)
    shard = shard_files(out)[1]
    shard.rename(out / f".{shard.name}.0badf00d.partial")
    run(out)
    assert contents(out) == whole


def test_a_finished_run_is_not_played_again(tmp_path):
    run(tmp_path, first_move, tag="v1")
    assert run(tmp_path, lambda _: pytest.fail("played"), tag="v1").num_games == 12


@pytest.mark.parametrize(
    "changes",
    [
        {"seed": 1},
        {"games": 15},
        {"shard_games": 4},
        {"explore": 0.1},
        {"max_turns": 9},
        {"agent": pg.MCTS(6)},
        {"agent": pg.MCTS(5, evaluator=othello.SquareEvaluator())},
        {"openings": [othello.Board.from_moves("f5")], "opening_plies": 10},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_other_settings_are_refused_untouched(out, changes):
    before = contents(out)
    with pytest.raises(ValueError, match=f"other settings: its {next(iter(changes))} is"):
        run(out, **changes)
    assert contents(out) == before


def test_a_huge_setting_is_named_and_cut_short(out):
    path = out / "_manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"k" * 100_000: "z" * 100_000}))
    with pytest.raises(ValueError, match=r"its k{200}\.\.\. is 'z{799}\.\.\., not None$"):
        run(out)


def test_other_weights_or_another_board_are_other_settings(tmp_path):
    run(tmp_path, pg.AlphaBeta(1, othello.FeatureEvaluator({"mobility": 1})))
    with pytest.raises(ValueError, match="its agent is"):
        run(tmp_path, pg.AlphaBeta(1, othello.FeatureEvaluator({"mobility": 2})))
    for board in (othello.Board("ring"), gomoku.Board()):
        with pytest.raises(ValueError, match="other settings"):
            pg.selfplay(board, pg.Random(), out=tmp_path)


@pytest.mark.parametrize("name", ["thesis.tex", "shard-000000-00000000.parquet", ".env"])
def test_someone_elses_files_are_refused_untouched(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match="no part of a dataset"):
        run(tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_second_writer_in_the_same_process_is_refused(tmp_path):
    def intruder(board):
        for part in (None, (0, 2)):
            with pytest.raises(ValueError, match="another run"):
                run(tmp_path, first_move, tag="t", games=1, part=part)
        return first_move(board)

    assert run(tmp_path, intruder, tag="t", games=1).complete


@pytest.mark.parametrize("first", [0, 1])
def test_parts_add_up_to_the_whole(first, out, tmp_path):
    shared = tmp_path / "parts"
    states = [run(shared, part=(first + index, 3)).complete for index in range(3)]
    assert states == [False, False, True]
    assert contents(out).items() <= contents(shared).items()


def test_parts_may_run_at_once_or_apart(out, tmp_path):
    def neighbour(board):
        run(tmp_path / "a", first_move, tag="t", games=6, part=(1, 2))
        with pytest.raises(ValueError, match="another run"):
            run(tmp_path / "a", first_move, tag="t", games=6, part=(0, 2))
        return first_move(board)

    assert run(tmp_path / "a", neighbour, tag="t", games=6, part=(0, 2)).complete
    for index in range(2):
        apart = run(tmp_path / f"apart{index}", part=(index, 2)).path
        shutil.copytree(apart, tmp_path / "merged", dirs_exist_ok=True)
    assert same_rows(pg.Dataset.open(tmp_path / "merged"), pg.Dataset.open(out))


DAMAGE = {
    "emptied": lambda content: b"",
    "cut": lambda content: content[:-20],
    "flipped": lambda content: content[:900] + bytes([content[900] ^ 1]) + content[901:],
    "footer": lambda content: content[:-200] + bytes(100) + content[-100:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_shard_is_named(damage, out):
    whole, shard = contents(out), shard_files(out)[1]
    shard.write_bytes(DAMAGE[damage](shard.read_bytes()))
    for read in (
        lambda d: d.arrays(),
        lambda d: list(d.batches(9)),
        lambda d: d.game(4),
        lambda _: run(out),
    ):
        with pytest.raises(pg.ParseError, match=shard.name):
            read(pg.Dataset.open(out))
    shard.unlink()
    with pytest.raises(pg.ParseError, match=r"lost 1 of its 4 shards \(shard-000001"):
        pg.Dataset.open(out)
    run(out)
    assert contents(out) == whole


def test_a_shard_from_elsewhere_or_out_of_place_is_named(out, tmp_path):
    stranger = shard_files(run(tmp_path / "other", seed=1).path)[0]
    first, second, *_ = shard_files(out)
    first.unlink()
    placed = shutil.copy(stranger, out)
    with pytest.raises(pg.ParseError, match=f"{stranger.name}.*another place or run"):
        pg.Dataset.open(out)
    os.remove(placed)
    shutil.copy(second, out / second.name.replace("-000001-", "-000000-"))
    with pytest.raises(pg.ParseError, match=r"shard-000000.*another place or run"):
        pg.Dataset.open(out)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"version": 99}, "newer plyground"),
        ({"game": "chess"}, "chess"),
        ({"games": -1}, "games"),
        ({"start": {"position": "zz", "moves": []}}, "hexadecimal"),
        ({"start": None}, "_manifest.json"),
    ],
)
def test_a_bad_manifest_is_named(changes, words, out):
    manifest = out / "_manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))
    with pytest.raises(pg.ParseError, match=words):
        pg.Dataset.open(out)


def test_another_version_reads_a_run_but_does_not_continue_it(out):
    manifest = out / "_manifest.json"
    manifest.write_text(manifest.read_text().replace(pg.__version__, "0.0.1"))
    assert run(out).complete
    shard_files(out)[0].unlink()
    with pytest.raises(ValueError, match=r"begun by plyground 0\.0\.1"):
        run(out)


def test_what_is_no_dataset_says_so(tmp_path):
    with pytest.raises(pg.ParseError, match="not a dataset"):
        pg.Dataset.open(tmp_path)
    with pytest.raises(FileNotFoundError):
        pg.Dataset.open(tmp_path / "absent")
