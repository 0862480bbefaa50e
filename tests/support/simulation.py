"""Games whose true strengths are known, to hold estimates and intervals to."""

import plyground as pg


def expected_score(elo):
    return 1 / (1 + 10 ** (-elo / 400))


class Declared(pg.Rules):
    """Each side declares its rating, and chance picks the winner as the Elo scale says."""

    def __init__(self, ratings):
        self.ratings = tuple(ratings)

    def initial(self):
        return ()

    def to_move(self, state):
        return (pg.BLACK, pg.WHITE, pg.CHANCE)[len(state)]

    def actions(self, state):
        return self.ratings

    def outcomes(self, state):
        chance = expected_score(state[0] - state[1])
        return [(1, chance), (-1, 1 - chance)]

    def result(self, state, action):
        return (*state, action)

    def is_terminal(self, state):
        return len(state) == 3

    def utility(self, state):
        return state[2]

    def agents(self):
        """An agent of each rating, named by it."""
        return {str(rating): lambda board, rating=rating: rating for rating in self.ratings}
