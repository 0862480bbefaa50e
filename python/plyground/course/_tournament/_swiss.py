"""Swiss pairings by the Monrad system: each meets the nearest new opponent in the standings."""

import math
import random

Pair = tuple[int, int]

#: Fewer might leave groups that never met, and so could not be rated against each other.
MIN_ROUNDS = 3
#: Played beyond those that a knockout would need, to sort the middle of the field too.
_EXTRA_ROUNDS = 2


def max_rounds(players: int) -> int:
    """For so many, Dirac's theorem says that everyone can be given a new opponent."""
    return players // 2


def default_rounds(players: int) -> int:
    usual = math.ceil(math.log2(players)) + _EXTRA_ROUNDS
    return max(MIN_ROUNDS, min(usual, max_rounds(players)))


class Swiss:
    """Pairs each round from the results of those before it."""

    def __init__(self, players: int, seed: int) -> None:
        self._by_lot = random.Random(seed).sample(range(players), players)
        #: Each player's share of the points against each opponent so far.
        self._results: list[dict[int, float]] = [{} for _ in range(players)]
        self._had_bye: set[int] = set()
        #: The same for all players whom a chain of matches links.
        self._groups = list(range(players))

    def add(self, pair: Pair, shares: tuple[float, float]) -> None:
        a, b = pair
        self._results[a][b], self._results[b][a] = shares

    def _standings(self) -> list[int]:
        """By mean score, and then by the opponents' scores, which is the Buchholz tie-break."""
        scores = [sum(own.values()) / len(own) if own else 0.5 for own in self._results]

        def rank(player: int) -> tuple[float, float]:
            return -scores[player], -sum(scores[other] for other in self._results[player])

        return sorted(self._by_lot, key=rank)

    def _link(self, a: int, b: int) -> None:
        old, new = self._groups[a], self._groups[b]
        self._groups = [new if group == old else group for group in self._groups]

    def _swap_in(self, pairs: list[Pair], first: int, second: int) -> None:
        """Two who have met take their opponents from the lowest pair that allows it."""
        for place in reversed(range(len(pairs))):
            for a, b in (pairs[place], pairs[place][::-1]):
                if a not in self._results[first] and b not in self._results[second]:
                    pairs[place : place + 1] = (a, first), (b, second)
                    self._link(a, first)
                    return

    def next_round(self) -> list[Pair]:
        """With an odd number, the lowest who has not yet sat out does so."""
        waiting, pairs, left_over = self._standings(), list[Pair](), []
        if len(waiting) % 2:
            bye = next(player for player in reversed(waiting) if player not in self._had_bye)
            self._had_bye.add(bye)
            waiting.remove(bye)
        while waiting:
            player = waiting.pop(0)
            new = [other for other in waiting if other not in self._results[player]]
            # Ratings need a chain of matches between any two players.
            unlinked = (other for other in new if self._groups[other] != self._groups[player])
            if new:
                opponent = next(unlinked, new[0])
                waiting.remove(opponent)
                pairs.append((player, opponent))
                self._link(player, opponent)
            else:
                left_over.append(player)
        for first, second in zip(left_over[::2], left_over[1::2], strict=True):
            self._swap_in(pairs, first, second)
        return [(min(pair), max(pair)) for pair in pairs]
