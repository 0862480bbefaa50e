"""The cases whose results in release 0.1.0 were wrong, and what is held in their place.

Gomoku's patterns and move ordering took every rule for freestyle. Each case that rests on them
under another rule is held on a freestyle board instead.

Gumbel search selected by PUCT below the root, and completed its values unlike the reference. Its
cases are held to mctx instead, in `tests/agents/test_gumbel.py`.
"""

import functools

_BY_BOARD = {
    "caro-8": """
        alphabeta/full alphabeta/nodes alphabeta/plain alphabeta/width judged_openings match
        mcts/evaluator minimax/depth minimax/nodes minimax/width python_evaluator/alphabeta
        python_evaluator/minimax round_robin default_evaluator
    """,
    "renju": """
        alphabeta/full alphabeta/no-history alphabeta/no-iterative alphabeta/no-killers
        alphabeta/no-ordering alphabeta/no-pvs alphabeta/no-table alphabeta/nodes
        alphabeta/only-history alphabeta/only-iterative alphabeta/only-killers
        alphabeta/only-ordering alphabeta/only-pvs alphabeta/only-table alphabeta/plain
        alphabeta/width match mcts/evaluator minimax/depth minimax/nodes minimax/width
        python_evaluator/alphabeta python_evaluator/minimax trace/full trace/minimax trace/plain
        trace/stopped default_evaluator
    """,
    "standard-9": """
        alphabeta/full alphabeta/nodes alphabeta/plain alphabeta/width fit mcts/evaluator
        mcts/exploration mcts_game/gumbel mcts_game/temperature mcts_trace/evaluator
        minimax/depth minimax/nodes minimax/width python_evaluator/alphabeta
        python_evaluator/minimax selfplay_search/explore selfplay_search/plies by_play
        default_evaluator match_with_drawn_openings
    """,
}
_BY_RULE = {f"{case}/{board}" for board, cases in _BY_BOARD.items() for case in cases.split()}


def is_corrected(name):
    return name in _BY_RULE or name.split("/")[1:2] in (["gumbel"], ["halving"])


def add_freestyle_twins(cases):
    for name in sorted(_BY_RULE & cases.keys()):
        work = cases[name]
        twin = functools.partial(work.func, "gomoku", **work.keywords)
        cases.setdefault(f"{name.rpartition('/')[0]}/gomoku", twin)
