"""Matches and round-robins at games written in Python."""

import concurrent.futures
import dataclasses
import json
import multiprocessing
import pickle
import subprocess
import sys
import time

import pytest

import plyground as pg
from plyground import arena
from plyground.examples import ConnectFour, Nim, Pig
from support.positions import first_move, give_up

pytestmark = pytest.mark.filterwarnings("error")


@dataclasses.dataclass(frozen=True)
class Take:
    count: int


class Counters(pg.Rules):
    """White starts. Taking three earns another turn, and the utility is a tenth of Black's lead."""

    def __init__(self, names=(1, 2, 3), pile=14):
        self.names, self.pile = names, pile

    def initial(self):
        return self.pile, 0, pg.WHITE

    def to_move(self, state):
        return state[2]

    def actions(self, state):
        return self.names[: state[0]]

    def result(self, state, action):
        (pile, lead, mover), count = state, self.names.index(action) + 1
        return pile - count, lead + mover * count, mover if count == 3 else -mover

    def is_terminal(self, state):
        return state[0] == 0

    def utility(self, state):
        return state[1] / 10


class Endless(Counters):
    def result(self, state, action):
        return state[0], state[1] + action, -state[2]


class Dealt(Counters):
    """Chance chooses the pile."""

    def initial(self):
        return None, 0, pg.CHANCE

    def outcomes(self, state):
        return [(pile, 1 / 20) for pile in range(5, 25)]

    def result(self, state, action):
        return (action, 0, pg.WHITE) if state[0] is None else super().result(state, action)


class NeverDealt(Dealt):
    initial = Counters.initial


GAMES = {
    "connect-four": ConnectFour(),
    "nim": Nim(),
    "pig": Pig(15),
    "tree": pg.GameTree([[3, -12, 0], [[2, -1], 4, -6], [-14, 5, 0.25]]),
    "counters": Counters(),
    "strings": Counters(("take one", "2, or so", "(three")),
    "odd-values": Counters((None, frozenset({1, 2}), ((), "x"))),
    "objects": Counters((Take(1), Take(2), Take(3))),
    "dealt": Dealt(),
}


def steps(result):
    return [game.board._steps for game in result.games]


def outcomes(board):
    """What chance played after each move of Pig that it answered."""
    rolls = iter(step for step in board._steps if isinstance(step, int))
    return {ply: next(rolls) for ply, move in enumerate(board.moves) if move == "roll"}


@pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)
def test_a_match_agrees_with_the_rules(rules):
    result = pg.match(first_move, pg.Random(), rules.board(), games=10, seed=1)
    for index, game in enumerate(result.games):
        side, state = (pg.BLACK, pg.WHITE)[index % 2], rules.initial()
        for step in game.board._steps:
            state = rules.result(state, step)
        assert rules.is_terminal(state)
        sign = (rules.utility(state) > 0) - (rules.utility(state) < 0)
        assert (game.result, result.points[index]) == (sign, (1 + side * sign) / 2)
        assert game.headers[side.name.title()] == "first_move"
        for ply in game.times:
            before = game.board.rewound(ply)
            assert before.turn != side or game.moves[ply] == first_move(before)
    assert result.wins + result.draws + result.losses == 10
    stored = json.loads(json.dumps(result.to_dict()))
    assert stored["games"] == [list(map(str, game.moves)) for game in result.games]
    copy = pickle.loads(pickle.dumps(result))
    assert (str(copy), steps(copy)) == (str(result), steps(result))


def test_perfect_play_wins_the_openings_of_nim_that_can_be_won():
    perfect, board = pg.AlphaBeta(12), Nim().board()
    result = pg.match(perfect, perfect, board, games=30)
    for game, opening in zip(result.games[::2], arena.openings(board, 15), strict=True):
        (a, b, c), mover = opening.state
        assert game.result == (mover if a ^ b ^ c else -mover)
    assert result.score == 0.5


def test_time_is_charged_to_the_mover_when_turns_do_not_alternate():
    def greedy(board):
        time.sleep(0.001)
        return board.legal_moves()[-1]

    result = pg.match(greedy, pg.Random(), Counters().board(), games=4)
    for agent in (0, 1):
        own = [
            seconds
            for index, game in enumerate(result.games)
            for ply, seconds in game.times.items()
            if game.board.rewound(ply).turn == (-1) ** (index + agent)
        ]
        assert result.seconds_per_move[agent] == pytest.approx(sum(own) / len(own))
    assert result.seconds_per_move[0] >= 0.001


def test_drawn_openings_are_distinct_and_are_those_of_the_match():
    board = ConnectFour().board()
    openings = arena.openings(board, 20, seed=2)
    assert len({opening.state for opening in openings}) == 20
    games = pg.match(first_move, first_move, board, games=40, seed=2).games
    assert [game.board.rewound(min(game.times)) for game in games[::2]] == openings
    assert {opening.ply for opening in arena.openings(board, 5, plies=3)} == {3}


def test_a_tiny_game_runs_out_of_openings():
    board = pg.GameTree([[1, -1], [-1, 1]]).board()
    with pytest.warns(UserWarning, match="only 3 openings, not 10"):
        assert sorted(o.state for o in arena.openings(board, 10)) == [(), (0,), (1,)]
    with pytest.warns(UserWarning, match="1 have another length"):
        arena.openings(board, 3, plies=1)
    with pytest.warns(UserWarning, match="share only 3 openings|only 6 of the 200") as caught:
        result = pg.match(pg.Minimax(), first_move, board)
    assert len(caught) == 2
    assert result.score_interval == pytest.approx(
        pg.match(pg.Minimax(), first_move, board, games=6).score_interval
    )


def test_given_openings_may_be_states_or_games():
    rules = Nim()
    given = [rules.board(((1, 2, 2), pg.WHITE)), pg.Game(board=rules.board())]
    given[1].push((0, 1))
    games = pg.match(pg.Random(), pg.Random(), rules.board(), openings=given).games
    assert [game.board.rewound(min(game.times)) for game in games[::2]] == [
        given[0],
        given[1].board,
    ]
    with pytest.raises(ValueError, match=r"openings\[0\] has the rules Nim\(heaps=\(1, 2\)"):
        pg.match(first_move, first_move, rules.board(), openings=[Nim((1, 2)).board()])


def test_a_pair_meets_the_same_dice_but_its_agents_have_their_own_streams():
    result = pg.match(pg.Random(), pg.Random(), Pig(30).board(), games=40)
    boards = [game.board for game in result.games]
    assert all(min(game.times) == 0 for game in result.games)
    assert len({board.seed for board in boards}) == 20
    assert len({tuple(board._steps) for board in boards}) == 40
    for first, second in zip(map(outcomes, boards[::2]), map(outcomes, boards[1::2]), strict=True):
        assert all(first[ply] == second[ply] for ply in first.keys() & second.keys())


def test_common_random_numbers_take_the_luck_out_of_a_match():
    def holding_at(points):
        return lambda board: "hold" if board.state.at_stake >= points else "roll"

    board = Pig(30).board()
    same = pg.match(holding_at(10), holding_at(10), board, games=60)
    assert same.points[::2] == [1 - point for point in same.points[1::2]]
    assert set(same.points[::2]) == {0, 1}
    field = {"timid": holding_at(2), "bold": holding_at(15), "random": pg.Random()}
    assert pg.round_robin(field, board, games=60).ratings[0].name == "bold"


@pytest.mark.parametrize("rules", [Pig(15), Dealt()], ids=["pig", "dealt"])
def test_the_openings_of_a_game_with_chance_are_seeds(rules):
    def play(**options):
        games = pg.match(first_move, pg.Random(), rules.board(), 12, seed=3, **options).games
        return [(game.board.seed, game.board.rewound().state, game.moves) for game in games]

    openings = arena.openings(rules.board(), 6, seed=3)
    assert [(o.seed, o.state) for o in openings] == [game[:2] for game in play()[::2]]
    assert play(openings=openings) == play()
    with pytest.raises(ValueError, match="no judge or plies"):
        arena.openings(rules.board(), 6, plies=2)


def test_a_given_opening_keeps_its_deal_and_its_moves():
    dealt, rolled = Dealt().board(seed=5), Pig(15).board(seed=5)
    rolled.push_moves(["roll", "roll"])
    for board in (dealt, rolled):
        games = pg.match(pg.Random(), pg.Random(), board, games=10, openings=[board]).games
        assert {game.board.rewound(board.ply).state for game in games} == {board.state}


def test_a_game_whose_chance_never_comes_is_seen_to_repeat():
    with pytest.warns(UserWarning, match="only 2 of the 20 games differ"):
        result = pg.match(pg.Minimax(3), first_move, NeverDealt().board(), games=20)
    assert "in 1 independent trial" in str(result)


def test_an_endless_game_is_drawn():
    board = Endless().board()
    result = pg.match(pg.Random(), pg.AlphaBeta(2), board, games=4, max_turns=9)
    assert (result.draws, result.truncated) == (4, 4)
    assert "4 cut short by max_turns" in str(result)
    for game in result.games:
        assert (len(game.times), game.result) == (9, 0)
        assert game.headers["Termination"] == "cut short by max_turns"
    assert "2 cut short" in str(pg.round_robin([pg.Random(), first_move], board, 2, max_turns=9))
    with pytest.warns(UserWarning, match="2 of 2 games had not ended after 10,000 moves"):
        assert pg.match(pg.Random(), pg.Random(), board, games=2).draws == 2


def test_a_forfeit_is_a_loss_whatever_the_utilities():
    result = pg.match(give_up, pg.Random(), Counters().board(), games=4)
    assert (result.losses, result.forfeits) == (4, (4, 0))
    assert [game.result for game in result.games] == [-1, 1, -1, 1]


def test_the_games_are_the_same_on_an_executor():
    def play(**how):
        boards = [GAMES[name].board() for name in ("pig", "objects", "dealt")]
        return [steps(pg.match(pg.MCTS(5), pg.Random(), board, 6, **how)) for board in boards]

    with concurrent.futures.ThreadPoolExecutor(2) as threads:
        assert play(executor=threads) == play()


SCRIPT = """
import concurrent.futures, multiprocessing, sys
import plyground as pg
from plyground.examples import Pig

class Mine(Pig):
    def utility(self, state):
        return state.player / 7

if __name__ == "__main__":
    def play(**how):
        table = pg.round_robin([pg.Random(), pg.Expectiminimax(1)], Mine(9).board(), 6, **how)
        return [game.board._steps for match in table.matches.values() for game in match.games]

    context = multiprocessing.get_context(sys.argv[1])
    with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
        print(play(executor=pool) == play())
"""


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_a_class_in_the_main_script_plays_on_a_process_pool(tmp_path, method):
    (script := tmp_path / "mine.py").write_text(SCRIPT)
    run = subprocess.run([sys.executable, script, method], capture_output=True, text=True)
    assert run.stdout.strip() == "True", run.stderr


@pytest.mark.not_under("Pyodide", reason="a browser gives every game one thread")
def test_threads_that_cannot_be_used_are_reported():
    agents, board = [pg.Random(), first_move], Nim().board()
    with pytest.warns(UserWarning, match="threads=2 is not used, as Nim") as caught:
        pg.match(*agents, board, games=2, threads=2)
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.warns(UserWarning, match="threads=2 is not used"):
        pg.round_robin(agents, board, games=2, threads=2)
    pg.match(*agents, board, games=2, threads=1)


def test_what_cannot_be_done_is_refused(tmp_path):
    with pytest.raises(TypeError, match="use match for Pig, as a game written in Python"):
        pg.evaluate(pg.Random(), Pig().board())
    with pytest.raises(TypeError, match="board must be a board"):
        pg.match(pg.Random(), pg.Random(), Nim())
    games = pg.match(pg.Random(), pg.Random(), Nim().board(), games=2).games
    for name in ("games.json", "games.pgn", "games.wtb"):
        with pytest.raises(ValueError, match=r"Nim is written in Python.*pickle"):
            pg.save(games, tmp_path / name)
    assert list(tmp_path.iterdir()) == []
