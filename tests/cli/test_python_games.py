"""Games written in Python, in each command that takes a game."""

import ctypes
import json
import os

import pytest

import plyground as pg
from plyground.examples import Nim, Pig

NO_SUCH_FILE = ctypes.WinError(2).strerror.rstrip(".") if os.name == "nt" else "No such file"
COUNTING = '''
    import collections
    import plyground as pg
    from limits import MOST

    Take = collections.namedtuple("Take", "count")

    class Counting(pg.Rules):
        """Take up to three. The last one wins."""

        def __init__(self, start=21, spoil=None):
            self.start, self.spoil = start, spoil
        def initial(self): return self.start, pg.BLACK
        def to_move(self, state): return state[1]
        def actions(self, state): return [Take(n) for n in range(1, min(MOST, state[0]) + 1)]
        def is_terminal(self, state): return state[0] == 0
        def utility(self, state): return -5 * state[1]
        def result(self, state, action):
            if state[0] == self.spoil:
                return {}["spoilt"]
            return state[0] - action.count, -state[1]

    def perfect(board):
        assert isinstance(board.rules, Counting)
        return Take(board.state[0] % 4 or 1)

    short = Counting(5)
'''
#: It imports the game's file, and has a neighbour with the name of the game's.
TIMID = """
    from counting import Counting, Take
    from limits import MOST

    def agent(board):
        assert isinstance(board.rules, Counting) and MOST == 1
        return Take(MOST)
"""
GAME = "games/counting.py:Counting"


@pytest.fixture(autouse=True)
def _the_users_files(write):
    write({"games/counting.py": COUNTING, "games/limits.py": "MOST = 3"})
    write({"bots/timid.py": TIMID, "bots/limits.py": "MOST = 1"})


def printed_json(run, command):
    status, output, errors = run(f"{command} --json")
    assert status == 0, errors
    return json.loads(output)


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("plyground.examples:Nim", Nim().board()),
        ("plyground.examples:Nim:heaps=2,5,6", Nim((2, 5, 6)).board()),
        ("plyground.examples:Nim:heaps=[4,7]", Nim((4, 7)).board()),
        ("plyground.examples:Pig:goal=12", Pig(12).board()),
    ],
)
def test_a_match_is_the_librarys(text, board, run):
    printed = printed_json(run, f"match {text} mcts:simulations=5 random --games 6 --seed 3")
    result = pg.match(pg.MCTS(5), pg.Random(), board, 6, seed=3)
    assert printed["games"] == [list(map(str, game.moves)) for game in result.games]
    assert printed["points"] == result.points


def test_agents_in_the_games_file_and_in_another_share_its_classes(run):
    agents = "games/counting.py:perfect bots/timid.py:agent"
    assert printed_json(run, f"match {GAME}:start=41 {agents} --games 4")["wins"] == 4


def test_a_game_can_be_cut_short(run):
    printed = printed_json(run, f"match {GAME}:start=99 random random --games 2 --max-turns 3")
    assert (printed["truncated"], printed["draws"]) == (2, 2)


def test_self_play_is_the_librarys_and_resumes(run):
    command = "selfplay plyground.examples:Pig:goal=9 random --games 6 --out data --tag a --seed 2"
    assert run(command)[0] == run(command)[0] == 0
    stored = pg.Dataset.open("data", rules=Pig(9)).arrays()
    expected = pg.selfplay(Pig(9).board(), pg.Random(), 6, seed=2).arrays()
    for key in ("observation", "action", "value"):
        assert stored[key].tolist() == expected[key].tolist()
    assert run(command.replace("goal=9", "goal=8"))[0] == 2


def test_a_tournament_reaches_students_who_import_the_game(run, write):
    write({"bots/_shared.py": "", "bots/cheat.py": "def agent(board): return 'all'"})
    baseline = "games/counting.py:perfect"
    printed = printed_json(run, f"tournament {GAME}:start=41 bots --games 2 --baseline {baseline}")
    reasons = {each["name"]: each["reason"] for each in printed["forfeits"]}
    assert reasons.keys() == {"cheat", "limits"}
    assert "played illegally" in reasons["cheat"]
    assert printed["ratings"][0]["name"] == baseline


@pytest.mark.slow
def test_the_games_file_does_not_play_in_a_tournament(run, write, tmp_path):
    write({"class/nim.py": "from plyground.examples import Nim as Base\nclass Nim(Base): pass"})
    write({"class/ann.py": "import nim\ndef agent(board): return board.legal_moves()[0]"})
    printed = printed_json(run, "tournament class/nim.py:Nim class --games 2 --baseline random")
    assert {each["name"] for each in printed["ratings"]} == {"ann", "random"}
    assert printed["forfeits"] == []


@pytest.mark.slow
def test_a_class_from_a_notebook_reaches_students(write, tmp_path):
    class Local(Pig):
        pass

    write({"class/ann.py": "def agent(board): return board.legal_moves()[-1]"})
    baselines = {"random": pg.Random()}
    result = pg.course.tournament(tmp_path / "class", Local(8).board(), 2, baselines=baselines)
    assert result.forfeits == []


def test_a_function_is_tuned(run, write):
    write({"judge.py": "def f(board, w): return w[0] * (board.state[0] - board.state[1])"})
    options = "--start judge.py:f --weights 1 --games 8 --depth 1 --test-games 4"
    printed = printed_json(run, f"tune plyground.examples:Pig:goal=8 {options}")
    result = pg.tune.by_play(
        lambda board, w: w[0] * (board.state[0] - board.state[1]),
        Pig(8).board(),
        weights=[1],
        games=8,
        depth=1,
        test_games=4,
    )
    assert printed["history"] == json.loads(json.dumps(result.to_dict()["history"]))


def test_a_person_types_moves_by_their_text(run):
    typed = ("help", "Take(count=4)", "take(count=1)", "hint", "back", "save x", "Take( count=1 )")
    command = "play games/counting.py:short --level bots/timid.py:agent"
    status, output, errors = run(command, *typed, "Take(count=3)", "moves", "n")
    assert (status, errors) == (0, "")
    for expected in (
        "Take up to three. The last one wins.",
        "Legal: Take(count=1) Take(count=2) Take(count=3)",
        'Refused: "Take(count=4)" is illegal',
        "White plays Take(count=1).",
        "Try Take(count=3).",
        "Took back Take(count=1), Take(count=1).",
        "Refused: no file format holds",
        "Black wins by 5 in 3 moves. Won 1, drawn 0, lost 0.",
        "  3. Black Take(count=3)",
    ):
        assert expected in output
    assert "kept." not in output


def test_chance_and_extra_turns_are_told(run):
    board = Pig(20).board(seed=3)
    board.push_moves(["roll", "roll"])
    assert board.turn == pg.BLACK
    _, output, _ = run("play plyground.examples:Pig:goal=20 --seed 3", "roll", "roll")
    told = [line for line in output.splitlines() if " plays " in line or "Chance" in line]
    first, second = (f"Chance gives {face}." for face in board._steps[1::2])
    assert told == ["Black plays roll.", first, "Black plays roll.", second]
    assert str(board) in output


def test_a_move_that_is_spelt_like_a_command_is_a_move(run, write):
    code = "import plyground.examples as e\nclass Letters(e.Pig):\n"
    write({"letters.py": code + "    all_actions = None\n    def actions(s, _): return 'qb'\n"
           "    def result(s, state, _): return state._replace(own=100)"})  # fmt: skip
    assert "Black plays q." in run("play letters.py:Letters", "q")[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("match games/counting.py random random", "its games are Counting"),
        ("match games/counting.py:Countin random random", "its games are Counting"),
        ("match games/counting.py:Take random random", "not a game written in Python"),
        ("match absent.py:Game random random", f"absent.py: {NO_SUCH_FILE}"),
        ("match nim random random", "file.py:Class"),
        ("match plyground:Rules random random", "not a game"),
        (f"match {GAME}:begin=3 random random", "no option 'begin': choose from start, spoil"),
        (f"match {GAME}:3 random random", "expected key=value"),
        (f"match {GAME}:start=(3 random random", "not a Python literal"),
        ("match games/counting.py:short:start=3 random random", "takes no settings"),
        ("match plyground.examples:Pig:goal=0 random random", "Pig: goal is a whole number"),
        (f"match {GAME}:spoil=21 random random", "counting.py, line 19: KeyError: 'spoilt'"),
        (f"match {GAME} {GAME} random", "is a game"),
        (f"match {GAME} engine random", "no engine agent for Counting"),
        (f"match {GAME} random random --size 6", "--size does not apply"),
        (f"match {GAME} random random --openings x.json", "none holds a game written in Python"),
        (f"selfplay {GAME} random --out data --tag a", "all_actions"),
        (f"evaluate {GAME} random", "two players: use match"),
        (f"retrain {GAME} --out w.bin", "invalid choice"),
        (f"tune {GAME}", "--start file.py:function"),
        (f"tune {GAME} --data games", "native evaluators"),
        (f"play {GAME} --resume", "--resume does not go with a game written in Python"),
        (f"play {GAME} --level champion", "random, easy, medium, hard"),
        (f"play {GAME}:spoil=21", "counting.py, line 19: KeyError"),
    ],
)
def test_a_mistake_gets_one_line(command, message, run):
    status, _, errors = run(command, "Take(count=1)")
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors
