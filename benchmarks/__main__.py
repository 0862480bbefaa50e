"""Runs the benchmarks whose names hold one of the words, or all but the longest."""

import argparse
import importlib
import os
import pkgutil
import shutil
import sys

import benchmarks
import plyground as pg
from benchmarks._baseline import compare
from benchmarks.harness import BENCHMARKS, ON_REQUEST, Unavailable


def against_peers(names: list[str]) -> None:
    print("| Work | plyground | Peer | Result | Target | |\n|---|---|---|---|---|---|", flush=True)
    for name in names:
        try:
            for row in BENCHMARKS[name]():
                print(row, flush=True)
        except Unavailable as reason:
            print(f"{name} is left out: {reason}", file=sys.stderr, flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--baseline", metavar="PYTHON", help="an interpreter with another release")
    parser.add_argument("--no-peers", action="store_true", help="only compare with the baseline")
    arguments = parser.parse_args()
    baseline = arguments.baseline and shutil.which(arguments.baseline)
    if arguments.baseline and not baseline:
        parser.error(f"{arguments.baseline} is not a program")
    if arguments.no_peers and not baseline:
        parser.error("--no-peers leaves nothing to run without --baseline")
    for module in pkgutil.iter_modules(benchmarks.__path__):
        if not module.name.startswith("_"):
            importlib.import_module(f"benchmarks.{module.name}")
    if unknown := [w for w in arguments.words if not any(w in name for name in BENCHMARKS)]:
        parser.error(f"no benchmark matches {unknown[0]!r}: choose from {', '.join(BENCHMARKS)}")
    picked = [name for name in BENCHMARKS if any(word in name for word in arguments.words)]
    usual = [name for name, function in BENCHMARKS.items() if function not in ON_REQUEST]
    chosen = sorted(picked or usual, key=lambda name: name.partition(".")[0])
    print(f"plyground {pg.__version__} on {pg.simd()}\n", flush=True)
    if not arguments.no_peers:
        against_peers(chosen)
    if baseline:
        compare(os.path.abspath(baseline), chosen)


if __name__ == "__main__":
    main()
