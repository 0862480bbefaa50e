"""Seeded work gives what it gave in release 0.1.0."""

import pytest

from support.compatibility import recorded
from support.compatibility.corrected import CORRECTED
from support.compatibility.fingerprints import LASTING, SHIPPED, fingerprint_of

EXPECTED_LASTING, EXPECTED_SHIPPED = recorded.read("lasting"), recorded.read("shipped")


@pytest.mark.parametrize("name", sorted((LASTING | EXPECTED_LASTING).keys() - CORRECTED))
def test_lasting(name):
    assert fingerprint_of(LASTING[name]) == EXPECTED_LASTING[name]


@pytest.mark.parametrize("name", sorted((SHIPPED | EXPECTED_SHIPPED).keys() - CORRECTED))
def test_with_shipped_weights(name):
    """After retraining, renew these in `tests/` with `python -m support.compatibility shipped`."""
    assert fingerprint_of(SHIPPED[name]) == EXPECTED_SHIPPED[name]
