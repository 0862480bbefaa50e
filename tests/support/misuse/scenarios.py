"""The kinds of misuse. Each takes the judge, the good calls and how hard to try."""

import concurrent.futures
import copyreg
import json
import pickle
import random
import sys
import zlib
from pathlib import Path

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import plyground as pg
from plyground import gomoku, othello
from plyground._base import registry
from support.caps import Interrupted
from support.misuse import junk
from support.misuse.calls import board, fresh, start
from support.misuse.judge import PATIENCE, PROMISED

#: Processor seconds in which something endless has to be refused.
_ENDLESS_PATIENCE = 3
#: Arguments that anything serves for.
_TAKES_ANYTHING = {"agent_name": "agent", "reset": "options"}


def _for_examples(strategy, count, name, effort, run):
    """Hypothesis draws the examples. The judge keeps the faults, so one does not hide the next."""
    settings = hypothesis.settings(
        max_examples=count + 1,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )

    def example(drawn):
        run(drawn)

    seeded = hypothesis.seed(zlib.crc32(name.encode()) + effort.seed)
    seeded(settings(hypothesis.given(strategy)(example)))()


def _state(owner, arguments):
    boards = [getattr(value, "board", value) for value in (owner, *arguments.values())]
    return [(each.key(), each.moves) for each in boards if isinstance(each, pg.Board)]


def _misuse(judge, call, given):
    """Makes a call in which the arguments in `given` are junk."""
    owner, arguments = call.prepare()
    arguments |= {name: junk.value_of(expression) for name, expression in given.items()}
    name, member = call.entry.name, call.entry.name.rpartition(".")[2]
    label = f"{name}({', '.join(map('='.join, given.items()))}) for {call.game}"
    # The command line ends in its own way, and Gymnasium has errors of its own.
    allowed = (*PROMISED, *[SystemExit] * (member == "main"))
    is_endless = any(expression in junk.ENDLESS for expression in given.values())
    before = _state(owner, arguments)
    answer = judge.attempt(
        label,
        lambda: call(owner, arguments),
        allowed=allowed,
        patience=_ENDLESS_PATIENCE if is_endless and len(given) == 1 else PATIENCE,
    )
    if isinstance(answer, Interrupted):
        if is_endless and len(given) == 1:
            judge.fault(f"{name} does not refuse an endless {[*given]}", label)
    elif isinstance(answer, BaseException):
        if _state(owner, arguments) != before:
            judge.fault(f"{name} changes a board and raises", label)
    else:
        for argument, expression in given.items():
            if expression in junk.ALWAYS_WRONG and _TAKES_ANYTHING.get(member) != argument:
                judge.fault(f"{name} takes anything as {argument}", label)
        judge.use(label, answer, call.game)
    for made in (owner, answer):
        getattr(made, "close", bool)()


def _by_name(calls):
    grouped = {}
    for call in calls:
        if call.parameters:
            grouped.setdefault(call.entry.name, []).append(call)
    return grouped.items()


def arguments(judge, calls, effort):
    """Drawn junk in one or two arguments of every callable."""
    for name, variants in _by_name(calls):
        names = st.sampled_from(list(variants[0].parameters))
        given = st.dictionaries(names, junk.ANYTHING, min_size=1, max_size=2)
        cases = st.tuples(st.sampled_from(variants), given)
        _for_examples(cases, effort.examples, name, effort, lambda case: _misuse(judge, *case))


def sweep(judge, calls, effort):
    """Each of the chosen values in each argument. A smaller effort tries a share of them."""
    chance = random.Random(effort.seed)
    for _, variants in _by_name(calls):
        for argument in variants[0].parameters:
            values = chance.sample(junk.CHOSEN, min(effort.examples, len(junk.CHOSEN)))
            for expression in dict.fromkeys([junk.ALWAYS_WRONG[0], *values]):
                _misuse(judge, chance.choice(variants), {argument: expression})


def _arranged(game, cells, turn, variant):
    like = start(game)
    if registry.named(game).players == 1:
        return type(like).from_array(cells[:9, :9] % 3, show_cells=variant % 2 == 1)
    if game == "gomoku":
        side = (5, 9, 15)[variant % 3]
        return gomoku.Board.from_array(cells[:side, :side], turn, gomoku.RULES[variant % 4])
    return type(like).from_array(cells[tuple(map(slice, like._shape))], turn)


def positions(judge, calls, effort):
    """Arrangements that no game leads to, given to everything that takes a board."""
    takers = [call for call in calls if "board" in call.parameters or "game" in call.parameters]
    takers = [call for call in takers if not call.entry.name.endswith(".tournament")]
    players = [
        call for call in takers if call.entry.name.endswith((".__call__", ".solve", ".best_moves"))
    ]
    chance = random.Random(effort.seed)

    def run(case):
        game, cells, turn, variant = case
        try:
            arranged = _arranged(game, cells, turn, variant)
        except ValueError:
            return
        judge.use(f"\n{arranged}", arranged)
        fitting = [call for call in takers if call.game == game]
        for call in [call for call in players if call.game == game] + chance.sample(
            fitting, min(2, len(fitting))
        ):
            owner, good = call.prepare()
            good["board" if "board" in call.parameters else "game"] = arranged
            label = f"{call.entry.name} under {arranged.rules} at\n{arranged}"
            answer = judge.attempt(label, lambda: call(owner, good))  # noqa: B023
            is_move = isinstance(owner, pg.Agent) and type(answer) is int
            if is_move and not arranged.is_legal(answer):
                judge.fault(f"{call.entry.name} plays an illegal move", label)
            if not isinstance(answer, BaseException):
                judge.use(label, answer, game)

    mixes = st.sampled_from([(-1, 0, 1), (-1, 1, 1, -1, 0), (0, 0, 0, 1, -1), (0, 0, 1)])
    scattered = st.builds(
        lambda seed, mix: np.random.default_rng(seed).choice(mix, (15, 15)), st.integers(0), mixes
    )
    cells = scattered | arrays(np.int8, (15, 15), elements=st.integers(-1, 1))
    games, turns = st.sampled_from(registry.NAMES), st.sampled_from([1, -1])
    _for_examples(
        st.tuples(games, cells, turns, st.integers(0, 11)), 5 * effort.examples, "", effort, run
    )


def _paths(value, path=()):
    """The place of every part of nested lists, tuples and dicts."""
    yield path
    if isinstance(value, dict | list | tuple):
        for key in list(value if isinstance(value, dict) else range(len(value)))[:24]:
            yield from _paths(value[key], (*path, key))


_GONE = object()


def _replaced(value, path, change):
    if not path:
        return change(value)
    parts = dict(value) if isinstance(value, dict) else list(value)
    parts[path[0]] = _replaced(parts[path[0]], path[1:], change)
    if parts[path[0]] is _GONE:
        del parts[path[0]]
    return type(value)(parts)


def _damaged_bytes(content, place, byte):
    place %= len(content) if place % 2 else min(len(content), 200)
    return content[:place] + (b"" if byte is None else bytes([byte]) + content[place + 1 :])


#: An error must not repeat all of it.
_LONG_TEXT = "'z9' * 50_000"
_BYTE_DAMAGE = st.tuples(st.integers(0, 2**24), st.none() | st.integers(0, 255))


def _damage(expression, spot):
    """What becomes of one part of something stored."""

    def change(old):
        if isinstance(old, bytes) and old:
            return _damaged_bytes(old, *spot)
        return _GONE if expression == "..." else junk.value_of(expression)

    return change


class _Recipe:
    """Pickles as whatever it is told to."""

    def __init__(self, reduced):
        self.reduced = reduced

    def __reduce_ex__(self, _):
        make, arguments, *state = self.reduced
        return _remake, (make, arguments), *state


def _remake(make, arguments):
    return make(*arguments)


def pickles(judge, calls, effort):
    """Boards, games, agents and evaluators, loaded from pickles with one part damaged."""
    stored = {}
    for call in calls:
        owner = call.make_owner and call.make_owner()
        if isinstance(owner, pg.Board | pg.Game | pg.Agent | pg.Evaluator):
            stored.setdefault((type(owner), call.game), owner)
    parts = st.sampled_from([*junk.CONTAINERS[:15], *junk.OURS[1:4]]) | junk.SCALARS
    for (kind, game), original in stored.items():
        reduced = original.__reduce_ex__(pickle.DEFAULT_PROTOCOL)[:3]
        # The class to make is not damaged: pickle itself would then run anything.
        is_new = reduced[0] in (copyreg.__newobj__, copyreg.__newobj_ex__)
        paths = [p for p in _paths(reduced) if len(p) > 1 and not (is_new and p[:2] == (1, 0))]

        def run(case, kind=kind, game=game, reduced=reduced):
            path, expression, spot = case
            label = f"a pickled {kind.__module__}.{kind.__name__} with {expression} at {path}"
            content = pickle.dumps(_Recipe(_replaced(reduced, path, _damage(expression, spot))))
            loaded = judge.attempt(label, lambda: pickle.loads(content))
            if not isinstance(loaded, BaseException):
                judge.use(label, loaded, game)

        cases = st.tuples(st.sampled_from(paths), parts, _BYTE_DAMAGE)
        _for_examples(cases, 3 * effort.examples, kind.__name__, effort, run)


def _tune(path):
    ones = othello.FeatureEvaluator([1] * 8)
    return pg.tune.by_play(ones, othello.Board(), depth=1, games=8, test_games=0, checkpoint=path)


def _read_dataset(path):
    data = pg.Dataset.open(path.parent)
    return data, data.arrays(), list(data.batches(50)), list(data.games())


def _stored_files():
    """A good file of each stored format, with what reads it."""
    for kind in (kind for game in registry.games() for kind in game.evaluators):
        kind().save(name := fresh(f"-{kind.__name__}"))
        yield Path(name), pg.Evaluator.load
    _tune(name := fresh("-checkpoint"))
    yield Path(name), _tune
    for game in registry.NAMES:
        record = pg.Game.from_board(board(game).transformed(4))
        record.headers["Event"], record.comments[0] = "Test", "Good"
        record.push(record.board.legal_moves()[0])
        pg.save([record], name := fresh(f"-{game}.json"))
        yield Path(name), pg.load
        pg.selfplay(start(game), pg.MCTS(3), 2, out=(name := fresh(f"-{game}")), max_turns=9)
        yield from ((path, _read_dataset) for path in sorted(Path(name).glob("[_s]*")))


def files(judge, calls, effort):
    """Stored files with a byte changed, the end cut off, or one value in the JSON replaced."""
    values = st.sampled_from(["...", "None", "[]", "{}", "[[]]", "True", _LONG_TEXT, "10**400"])
    values |= st.integers().map(str) | st.floats().map("float('{}')".format) | st.text().map(repr)
    for path, read in sorted(_stored_files(), key=lambda pair: pair[0].name):
        good = path.read_bytes()
        document = json.loads(good) if good.startswith(b"{") else None
        places = [place for place in _paths(document) if place]

        def run(case, path=path, read=read, good=good, document=document):
            place, expression, spot = case
            if place is None:
                path.write_bytes(_damaged_bytes(good, *spot))
            else:
                path.write_text(json.dumps(_replaced(document, place, _damage(expression, spot))))
            label = f"{path} with {f'{expression} at {place}' if place else spot}"
            # A checkpoint with other settings is not damaged, but another run's.
            allowed = ValueError if read is _tune else pg.ParseError
            loaded = judge.attempt(label, lambda: read(path), allowed=allowed, patience=2)
            if not isinstance(loaded, BaseException):
                judge.use(label, loaded)

        where = st.sampled_from(places) | st.none() if places else st.none()
        cases = st.tuples(where, values, _BYTE_DAMAGE)
        _for_examples(cases, 5 * effort.examples, path.suffix, effort, run)
        for place in places[: 5 * effort.examples]:
            run((place, _LONG_TEXT, None))
        path.write_bytes(good)


def threads(judge, calls, effort):
    """All the methods of one object, called by several threads at once."""
    by_owner = {}
    for call in calls:
        if call.make_owner and not any(
            part in call.entry.name for part in (".plot", ".protocols.", ".envs.", ".viz.")
        ):
            by_owner.setdefault((call.entry.owner, call.game), []).append(call)
    sys.setswitchinterval(1e-5)
    for (kind, game), methods in by_owner.items():
        owner = methods[0].make_owner()
        prepared = [(call, call.prepare()[1]) for call in methods]

        def work(seed, owner=owner, prepared=prepared):
            chance = random.Random(seed)
            for _ in range(
                effort.examples * (30 if isinstance(owner, pg.Board | pg.VecEnv) else 1)
            ):
                call, good = chance.choice(prepared)
                try:
                    answer = call(owner, good)
                except (ValueError, IndexError):
                    continue
                if isinstance(owner, pg.Agent) and type(answer) is int:
                    assert good["board"].is_legal(answer)

        def share(work=work):
            with concurrent.futures.ThreadPoolExecutor(4) as pool:
                list(pool.map(work, range(effort.seed, effort.seed + 4)))

        label = f"a {kind.__name__} for {game} shared by threads"
        judge.attempt(label, share, allowed=(), patience=0)
        judge.use(label, owner, game)


SCENARIOS = {run.__name__: run for run in (arguments, sweep, positions, pickles, files, threads)}
