"""CMA-ES from the `cmaes` package, with a way of sampling that is the same on any processor."""

from cmaes import CMA

from plyground.tune._target import Vector

__all__ = ["CMA", "SymmetricCMA"]


class SymmetricCMA(CMA):  # type: ignore[misc]
    """Samples with the covariance's symmetric square root B D B', where the package takes B D.

    The distribution is the same. But equal eigenvalues leave the eigenvectors B undetermined, and
    each processor's linear algebra picks its own, whereas the square root is unique.
    """

    def _sample_solution(self) -> Vector:
        axes, lengths = self._eigen_decomposition()
        normal = self._rng.randn(self.dim)
        point: Vector = self.mean + self._sigma * (axes @ (lengths * (axes.T @ normal)))
        return point
