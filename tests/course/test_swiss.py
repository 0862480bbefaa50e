"""Swiss pairings and the order of parallel jobs, without any processes."""

import itertools
import random
import threading
import time

import numpy as np
import pytest

from plyground.arena import _ratings
from plyground.course._running import _jobs
from plyground.course._tournament import _swiss
from support.swiss import rank_correlation, simulated


@pytest.mark.parametrize("players", [*range(6, 20), 51])
def test_nobody_meets_twice_or_sits_out_twice_and_three_rounds_link_all(players):
    for seed in range(20):
        swiss, rng = _swiss.Swiss(players, seed), random.Random(seed)
        met, byes = np.zeros((players, players), bool), []
        for number in range(1, _swiss.max_rounds(players) + 1):
            pairs = swiss.next_round()
            playing = list(itertools.chain(*pairs))
            assert len(set(playing)) == len(playing) == players // 2 * 2
            byes += set(range(players)) - set(playing)
            for a, b in pairs:
                assert not met[a, b]
                met[a, b] = met[b, a] = True
                share = rng.choice([0, 0.5, 1, a < b])
                swiss.add((a, b), (share, 1 - share))
            assert number < _swiss.MIN_ROUNDS or _ratings.reachable(met).all()
        assert len(set(byes)) == len(byes)


def test_winners_meet_winners():
    swiss = _swiss.Swiss(16, 0)
    winners = set()
    for a, b in swiss.next_round():
        swiss.add((a, b), (1, 0))
        winners.add(a)
    assert all((a in winners) == (b in winners) for a, b in swiss.next_round())


def test_ranks_follow_true_strength_and_intervals_hold_it():
    covered = []
    for seed in range(8):
        strengths = np.random.default_rng(seed).normal(0, 300, 120)
        fit, truth = simulated(strengths, seed), strengths - strengths.mean()
        assert rank_correlation(fit.elos, truth) > 0.9
        covered += [(fit.lows <= truth) & (truth <= fit.highs)]
    assert 0.92 < np.mean(covered) < 0.98


@pytest.mark.not_under("Pyodide", reason="there are no threads")
def test_jobs_that_share_a_need_keep_their_order_and_others_overlap():
    rng, log, threads = random.Random(0), [], set()

    def job(number, needs):
        def run():
            log.append((number, needs))
            threads.add((number % 5 == 0, threading.current_thread()))
            time.sleep(0.002)
            log.append((number, needs))

        return _jobs.Job(run, needs, number % 5 == 0)

    _jobs.run([job(n, rng.sample(range(9), 2)) for n in range(60)], 4, threading.Event())
    assert sorted(number for number, _ in log) == sorted([*range(60)] * 2) != [n for n, _ in log]
    for need in range(9):
        order = [number for number, needs in log if need in needs]
        assert order == sorted(order)
    assert {thread for is_own, thread in threads if is_own} == {threading.current_thread()}


@pytest.mark.not_under("Pyodide", reason="there are no threads")
def test_an_error_stops_the_other_jobs_and_reaches_the_caller():
    stop, ran = threading.Event(), []
    jobs = [_jobs.Job(stop.wait), _jobs.Job(lambda: 1 / 0), _jobs.Job(lambda: ran.append(1))]
    with pytest.raises(ZeroDivisionError):
        _jobs.run(jobs, 2, stop)
    assert ran == []
