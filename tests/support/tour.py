"""A new user's first steps with an installed plyground: `python -I tour.py [EXTRA...]`.

It imports nothing from the checkout. The extras named must work, and the others must say how to
install themselves.
"""

import contextlib
import importlib.util
import io
import json
import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import plyground as pg
from plyground import gomoku, lines, othello

#: A browser has no processes or threads, and PyArrow only when it is online.
IS_BROWSER = sys.platform == "emscripten"
SCRIPTS = Path(sysconfig.get_path("scripts"))
#: Leaves about six empty squares, which a plain minimax can finish.
ENDGAME_PLIES = 54


def command_in_line(arguments, typed):
    from plyground.cli import main

    sys.stdin = io.StringIO(typed)
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.suppress(SystemExit):
        assert main(arguments) == 0
    return output.getvalue()


def command(line, typed=None, status=0):
    program, *arguments = line.split()
    if IS_BROWSER:
        return command_in_line(arguments, typed)
    finished = subprocess.run(
        [SCRIPTS / program, *arguments], input=typed, capture_output=True, encoding="utf-8"
    )
    assert finished.returncode == status, (line, finished.stderr)
    assert "Traceback" not in finished.stderr, finished.stderr
    return finished.stderr if status else finished.stdout


def import_everything():
    assert Path(pg.__file__).is_relative_to(sys.prefix), pg.__file__
    names = {}
    exec("from plyground import *", names)
    assert set(pg.__all__) <= set(names)
    for name in dir(pg):
        getattr(pg, name)
    assert command("plyground --version").split() == ["plyground", pg.__version__]


def play_matches():
    result = pg.match(pg.AlphaBeta(depth=2), pg.Random(), gomoku.Board(), games=10)
    assert result.wins == 10
    report = json.loads(
        command("plyground match othello alphabeta:depth=3 random --games 10 --json")
    )
    assert report["score"] > 0.7
    pg.save(result.games, "games.sgf")
    assert [game.moves for game in pg.load("games.sgf")] == [game.moves for game in result.games]


def play_self_play_in_memory():
    data = pg.selfplay(othello.Board(), pg.MCTS(simulations=10), games=20)
    assert next(data.batches(32))["observation"].shape == (32, 2, 8, 8)
    observation, legal = (env := pg.VecEnv(othello.Board(), 4)).reset()
    assert env.step(legal.argmax(axis=1))[0].shape == observation.shape


def write_and_read_self_play():
    command("plyground selfplay othello mcts:simulations=10 --games 20 --out data")
    stored = pg.Dataset.open("data")
    again = pg.selfplay(othello.Board(), pg.MCTS(simulations=10), games=20)
    assert (stored.arrays()["policy"] == again.arrays()["policy"]).all()
    assert next(stored.batches(32))["observation"].shape == (32, 2, 8, 8)


def final_margin(board):
    if board.is_over():
        return board.margin() * board.turn
    margins = []
    for move in board.legal_moves():
        board.push(move)
        margins.append(-final_margin(board))
        board.pop()
    return max(margins)


def use_the_othello_engine():
    result = pg.match(othello.Engine(depth=3), othello.StabilityPlayer(), othello.Board(), games=4)
    assert result.wins >= 3
    endgame = result.games[0].board.rewound(ENDGAME_PLIES)
    assert othello.solve(endgame).score == final_margin(endgame)


def use_the_gomoku_engine():
    result = pg.match(gomoku.Engine(nodes=5000), gomoku.ClassicScorer(), gomoku.Board(), games=4)
    assert result.wins >= 3
    open_three = gomoku.Board.from_moves("h8 a1 i8 a3 j8 a5")
    open_three.push_moves(gomoku.solve(open_three, nodes=10_000).pv)
    assert open_three.result() == pg.BLACK


def serve_a_protocol():
    replies = command("pbrain-plyground", "START 15\nINFO timeout_turn 100\nBEGIN\n").splitlines()
    assert replies[0] == "OK"
    assert all(0 <= int(number) < 15 for number in replies[-1].split(","))


def use_the_lines_engine():
    report = pg.evaluate(lines.Engine(depth=1), lines.Board(), games=2, max_turns=100)
    assert report.truncated.all()


def tune_weights():
    for method in ("spsa", "cmaes"):
        start = othello.SquareEvaluator()
        tuned = pg.tune.by_play(start, othello.Board(), depth=1, games=80, method=method)
        tuned.evaluator.save("weights.json")
        assert pg.Evaluator.load("weights.json") == tuned.evaluator != start
    assert pg.evaluate(pg.Expectimax(), lines.Board(), games=2, max_turns=30).mean_score > 0


def copy_the_course():
    command("plyground notebooks course --solutions")
    assert len(list(Path("course").glob("*.ipynb"))) == 11
    assert len(list(Path("course").glob("solutions/*.py"))) == 11
    assert othello.Board()._repr_svg_().startswith("<svg")


def run_a_class():
    Path("class").mkdir()
    for name, choice in {"first": 0, "last": -1}.items():
        source = f"def agent(board):\n    return board.legal_moves()[{choice}]"
        Path("class", f"{name}.py").write_text(source, encoding="utf-8")
    result = pg.course.tournament("class", othello.Board(), games=2, time=10)
    assert ([len(match.games) for match in result.matches.values()], result.forfeits) == ([2], [])


def play_line_by_line():
    assert "f5" in command("plyground play othello --level random", "f5\nmoves\nquit\n")


def use_notebook():
    widget = pg.viz.BoardWidget(othello.Board(), opponent=pg.AlphaBeta(depth=2))
    widget.push("f5")
    assert widget.wait(timeout=60)
    assert widget.board.ply == 2
    assert "render" in str(widget._esm)
    assert "{" in str(widget._css)
    pg.viz.plot_nodes({"": [pg.AlphaBeta(depth=2).search(othello.Board())]}).savefig("nodes.png")
    import nbclient
    import nbformat

    nbclient.execute(nbformat.read("course/01_boards.ipynb", 4), cwd="course", startup_timeout=300)


def use_play():
    from plyground.tui._app import PlayApp
    from plyground.tui._choices import Choices
    from plyground.tui._store import Store

    async def look_at_the_menu(pilot):
        await pilot.pause()
        pilot.app.exit(pilot.app.export_screenshot())

    assert "Othello" in PlayApp(Choices(), Store()).run(headless=True, auto_pilot=look_at_the_menu)


def use_rl():
    env = pg.envs.gymnasium(gomoku.Board(), opponent=gomoku.ClassicScorer())
    env.reset(seed=0)
    assert env.step(env.action_space.sample())[0].sum() > 0
    table = pg.envs.pettingzoo(othello.Board())
    table.reset(seed=0)
    assert table.last()[0]["action_mask"].sum() == 4


def use_cluster():
    from distributed import Client

    here = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with Client(processes=False, n_workers=1, **here) as client:
        data = pg.selfplay(othello.Board(), pg.MCTS(simulations=10), games=20, executor=client)
    assert (data.arrays()["action"] == pg.Dataset.open("data").arrays()["action"]).all()


def use_torch():
    batch = next(iter(pg.torch.loader(pg.Dataset.open("data"), 32)))
    assert batch["observation"].size() == (32, 2, 8, 8)


def refusal(attempt):
    try:
        attempt()
    except ModuleNotFoundError as error:
        return str(error)
    raise AssertionError("it worked without its extra")


def lack_notebook():
    assert 'pip install "plyground[notebook]"' in refusal(use_notebook)
    assert 'pip install "plyground[notebook]"' in refusal(lambda: pg.viz.plot_match)


def lack_play():
    assert importlib.util.find_spec("textual") is None


def lack_rl():
    assert 'pip install "plyground[rl]"' in refusal(use_rl)


def lack_torch():
    assert 'pip install "plyground[torch]"' in refusal(use_torch)


def lack_cluster():
    with socket.create_server(("127.0.0.1", 0)) as scheduler:
        port = scheduler.getsockname()[1]
        line = f"plyground match othello random random --scheduler 127.0.0.1:{port}"
        assert 'pip install "plyground[cluster]"' in command(line, status=2)


BASICS = (
    import_everything,
    play_matches,
    play_self_play_in_memory,
    use_the_othello_engine,
    use_the_gomoku_engine,
    use_the_lines_engine,
    tune_weights,
    copy_the_course,
    run_a_class,
)
OUTSIDE_A_BROWSER = (write_and_read_self_play, serve_a_protocol, play_line_by_line)
EXTRAS = {
    "notebook": (use_notebook, lack_notebook),
    "play": (use_play, lack_play),
    "rl": (use_rl, lack_rl),
    "cluster": (use_cluster, lack_cluster),
    "torch": (use_torch, lack_torch),
}


def main(extras):
    extras |= EXTRAS.keys() - {"torch"} if "all" in extras else set()
    steps = [use if name in extras else lack for name, (use, lack) in EXTRAS.items()]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ.update(PLYGROUND_DATA=folder, PYTHONUTF8="1")
        os.environ["PATH"] = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
        for step in BASICS if IS_BROWSER else (*BASICS, *OUTSIDE_A_BROWSER, *steps):
            print(step.__name__, flush=True)
            step()


if __name__ == "__main__":
    main(set(sys.argv[1:]))
