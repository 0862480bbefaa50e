"""Records what the compatibility tests expect. Run it in `tests/`.

After new weights are shipped, renew `shipped`. Record `lasting` and `stored` only with release
0.1.0 installed, to add a case.
"""

import argparse
import gzip
import pickle

import plyground as pg
from support import surface
from support.compatibility import fingerprints, recorded, stored
from support.compatibility.material import FOLDER


def _write_pickle(name, make):
    """Keeps a pickle that is there already, since the timings in a new one would differ."""
    path = FOLDER / "pickles" / f"{name}.pickle.gz"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(pickle.dumps(make()), mtime=0))


def _record_stored():
    names = [f"{module.__name__}.{n}\n" for module in surface.modules() for n in module.__all__]
    (FOLDER / "names.txt").write_text("".join(sorted(names)), "utf-8")
    _write_pickle("code", stored.code_by_name)
    for game, make in stored.DEFAULT_AGENTS.items():
        _write_pickle(f"default-agents-{game}", make)
    for name, (make, _) in stored.PICKLES.items():
        _write_pickle(name, make)
    recorded.write("pickles", {name: stored.use_of(name) for name in stored.PICKLES})

    (FOLDER / "games").mkdir(exist_ok=True)
    for format, boards in stored.GAME_FILES.items():
        games = [stored.annotated(name) for name in boards]
        pg.save(games, FOLDER / "games" / f"{format}.{format}", format=format)
    recorded.write("games", {format: stored.games_in(format) for format in stored.GAME_FILES})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=("shipped", "lasting", "stored"))
    group = parser.parse_args().group
    if group == "stored":
        _record_stored()
    else:
        cases = fingerprints.SHIPPED if group == "shipped" else fingerprints.LASTING
        recorded.write(group, {n: fingerprints.fingerprint_of(work) for n, work in cases.items()})


main()
