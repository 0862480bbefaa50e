"""Optional dependencies."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needs(extra: str) -> Iterator[None]:
    """Surrounds the imports of an extra, so that a missing one gives its install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name is None or error.name.startswith("plyground"):
            raise
        raise ModuleNotFoundError(
            f'this needs {error.name.partition(".")[0]}: pip install "plyground[{extra}]"',
            name=error.name,
        ) from error
