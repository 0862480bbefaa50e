"""Networks whose answers are the same on every machine, and in any batch."""

import numpy as np

_MODULUS = 65_521


class Scrambler:
    """Arbitrary logits and values, from whole-number arithmetic on each observation."""

    def __init__(self, board, seed=0, value_scale=1.0):
        size = board.observation().size
        draws = np.random.PCG64(seed).random_raw((size + 1, board.num_actions + 1))
        self.weights, self.value_scale = (draws % _MODULUS).astype(np.int64), value_scale
        #: The observations of each call.
        self.calls = []

    def __call__(self, observations):
        self.calls.append(observations.copy())
        whole = np.rint(6 * observations.reshape(len(observations), -1)).astype(np.int64)
        mixed = (whole @ self.weights[1:] + self.weights[0]) % _MODULUS
        unit = (mixed * mixed % _MODULUS / 32_768 - 1).astype(np.float32)
        return 2 * unit[:, 1:], self.value_scale * unit[:, 0]

    @property
    def sizes(self):
        return [len(call) for call in self.calls]
