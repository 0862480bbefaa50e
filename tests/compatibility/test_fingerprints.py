"""Seeded work gives what it gave in release 0.1.0."""

from itertools import filterfalse

import pytest

from support.compatibility import recorded
from support.compatibility.corrected import is_corrected
from support.compatibility.fingerprints import LASTING, SHIPPED, fingerprint_of

EXPECTED_LASTING, EXPECTED_SHIPPED = recorded.read("lasting"), recorded.read("shipped")


@pytest.mark.parametrize("name", sorted(filterfalse(is_corrected, LASTING | EXPECTED_LASTING)))
def test_lasting(name):
    assert fingerprint_of(LASTING[name]) == EXPECTED_LASTING[name]


@pytest.mark.parametrize("name", sorted(filterfalse(is_corrected, SHIPPED | EXPECTED_SHIPPED)))
def test_with_shipped_weights(name):
    """After retraining, renew these in `tests/` with `python -m support.compatibility shipped`."""
    assert fingerprint_of(SHIPPED[name]) == EXPECTED_SHIPPED[name]
