"""`plyground solve`."""

import json

from plyground import othello
from support.fresh_python import run_python
from support.positions import STARTS_WITH_A_PASS, finished, played


def test_the_command_solves_an_obf_file(tmp_path):
    boards = [
        *(played(othello.Board(), 50, seed) for seed in range(3)),
        othello.Board.from_string(STARTS_WITH_A_PASS),
        finished(othello.Board()),
    ]
    path = tmp_path / "endgames.obf"
    path.write_text("".join(f"{board.to_string()};\n\n" for board in boards))
    scores = [othello.solve(board).score for board in boards]

    printed = run_python("-m", "plyground", "solve", str(path)).stdout
    *lines, bare = printed.splitlines()
    assert [int(line.split(":")[1].rstrip(";")) for line in lines] == scores[:-1]
    assert bare == f"{boards[-1].to_string()};"
    path.write_text(printed)
    document = json.loads(run_python("-m", "plyground", "solve", str(path), "--json").stdout)
    assert [solution["score"] for solution in document["solutions"]] == scores

    path.write_text(f"{boards[0].to_string()};\nXO X;\n")
    refused = run_python("-m", "plyground", "solve", str(path))
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)
