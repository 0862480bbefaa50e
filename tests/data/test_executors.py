import concurrent.futures
import json
import multiprocessing
import os
import threading
import time

import distributed
import pytest

import plyground as pg
from plyground import lines, othello
from plyground.cli import main
from support.datasets import same_rows, shard_files
from support.positions import first_move


def selfplay(**options):
    return pg.selfplay(othello.Board(), pg.MCTS(40), games=120, shard_games=2, **options)


def moves(result):
    return [game.moves for game in result.games]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    scratch = tmp_path_factory.mktemp("workers")
    with (
        distributed.LocalCluster(
            n_workers=2, processes=True, local_directory=scratch, **options
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("kind", ["threads", "processes", "dask"])
def test_an_executor_gives_the_local_results(kind, request):
    spawn = multiprocessing.get_context("spawn")
    with (
        concurrent.futures.ThreadPoolExecutor(2) as threads,
        concurrent.futures.ProcessPoolExecutor(2, spawn) as processes,
    ):
        executor = (
            request.getfixturevalue("client")
            if kind == "dask"
            else {"threads": threads, "processes": processes}[kind]
        )
        assert same_rows(selfplay(executor=executor), selfplay())
        versus = pg.Random(1), pg.AlphaBeta(2), othello.Board(), 10
        assert moves(pg.match(*versus, executor=executor)) == moves(pg.match(*versus))
        alone = pg.Random(1), lines.Board(), 5
        assert moves(pg.evaluate(*alone, executor=executor)) == moves(pg.evaluate(*alone))
        with pytest.raises(ValueError, match="connect=5"):
            pg.selfplay(
                pg.gomoku.Board(4, connect=4), pg.gomoku.ClassicScorer(), 2, executor=executor
            )


def test_the_command_line_plays_on_a_scheduler(client, tmp_path, capsys):
    address = ["--scheduler", client.scheduler.address]
    with distributed.get_task_stream(client) as tasks:
        assert (
            main([*f"selfplay othello random --games 40 --out {tmp_path}".split(), *address]) == 0
        )
    assert len(tasks.data) == len(shard_files(tmp_path))
    assert same_rows(pg.Dataset.open(tmp_path), pg.selfplay(othello.Board(), pg.Random(), 40))
    capsys.readouterr()
    assert main(["match", "othello", "random", "random", "--games", "8", "--json", *address]) == 0
    local = pg.match(pg.Random(), pg.Random(), othello.Board(), 8)
    assert json.loads(capsys.readouterr().out)["points"] == local.points


def test_a_worker_killed_mid_run_changes_no_row(client, tmp_path):
    victim, shards_at_death = next(iter(client.run(os.getpid).values())), []

    def kill():
        while not shard_files(tmp_path):
            time.sleep(0.001)
        os.kill(victim, 9)
        shards_at_death.append(len(shard_files(tmp_path)))

    threading.Thread(target=kill, daemon=True).start()
    data = selfplay(out=tmp_path, executor=client)
    assert shards_at_death[0] < 50
    assert same_rows(data, selfplay())


def test_what_is_no_executor_is_refused():
    with pytest.raises(TypeError, match="executor"):
        selfplay(executor="tcp://127.0.0.1:8786")


def local_cluster(scratch, workers):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    return distributed.LocalCluster(
        n_workers=workers, processes=False, protocol="tcp", local_directory=scratch, **options
    )


def slow_move(board):
    time.sleep(0.1)
    return board.legal_moves()[0]


def test_an_adaptive_cluster_grows(tmp_path):
    options = {"games": 40, "shard_games": 1, "max_turns": 11}
    with (
        local_cluster(tmp_path, 0) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        cluster.adapt(minimum=0, maximum=4, interval="100ms", target_duration="1s")
        with distributed.get_task_stream(client) as tasks:
            pg.selfplay(othello.Board(), slow_move, executor=client, **options)
    assert len({task["worker"] for task in tasks.data}) >= 3


@pytest.mark.parametrize("lost", ["cluster", "client"])
def test_a_lost_cluster_says_how_to_resume(lost, tmp_path):
    out, options = tmp_path / "data", {"games": 100, "shard_games": 1, "max_turns": 11, "tag": "1"}
    with (
        local_cluster(tmp_path, 1) as cluster,
        distributed.Client(cluster.scheduler_address, set_as_default=False, timeout=1) as client,
    ):

        def close():
            while not shard_files(out):
                time.sleep(0.001)
            (cluster if lost == "cluster" else client).close()

        (closer := threading.Thread(target=close, daemon=True)).start()
        with pytest.raises(
            ConnectionError, match=r"cluster was lost.* same call resumes"
        ) as caught:
            pg.selfplay(othello.Board(), slow_move, out=out, executor=client, **options)
        closer.join()
    assert isinstance(caught.value, concurrent.futures.CancelledError)
    assert 0 < len(shard_files(out)) < 100
    assert pg.selfplay(othello.Board(), first_move, out=out, **options).complete


def test_a_cut_connection_is_told_from_a_tasks_own_error(client, monkeypatch):
    def reads_weights(board):
        raise FileNotFoundError("weights.npz")

    def cut(*_):
        raise OSError("the stream is closed")

    with pytest.raises(FileNotFoundError, match="weights"):
        pg.selfplay(othello.Board(), reads_weights, 2, executor=client)
    monkeypatch.setattr(client, "_gather", cut)
    with pytest.raises(ConnectionError, match="cluster was lost"):
        pg.selfplay(othello.Board(), pg.Random(), 2, executor=client)


def test_a_broken_pool_says_how_to_go_on():
    class Broken(concurrent.futures.Executor):
        def submit(self, *_):
            raise concurrent.futures.BrokenExecutor

    with pytest.raises(concurrent.futures.BrokenExecutor, match=r"worker .* died; with out="):
        selfplay(executor=Broken())
