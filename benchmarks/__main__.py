"""`python -m benchmarks [WORD ...]` runs the benchmarks whose names hold a word, or all of them."""

import importlib
import pkgutil
import sys

import benchmarks
import plyground as pg
from benchmarks.harness import BENCHMARKS, Unavailable


def main(words: list[str]) -> None:
    for module in pkgutil.iter_modules(benchmarks.__path__):
        if not module.name.startswith("_"):
            importlib.import_module(f"benchmarks.{module.name}")
    chosen = [name for name in BENCHMARKS if not words or any(word in name for word in words)]
    if not chosen:
        sys.exit(f"no benchmark matches: choose from {', '.join(BENCHMARKS)}")
    print(f"plyground {pg.__version__} on {pg.simd()}\n")
    print("| Work | plyground | Peer | Result | Target | |\n|---|---|---|---|---|---|", flush=True)
    for name in chosen:
        try:
            for row in BENCHMARKS[name]():
                print(row, flush=True)
        except Unavailable as reason:
            print(f"{name} is left out: {reason}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
