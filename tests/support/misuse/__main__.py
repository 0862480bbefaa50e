import argparse
import contextlib
import json
import os
import re
import tempfile
import warnings

from support.caps import cap_memory
from support.misuse import __doc__ as summary
from support.misuse.calls import discover
from support.misuse.judge import Judge, watch_for_stray_errors
from support.misuse.scenarios import SCENARIOS

GIGABYTES = 3


def main():
    parser = argparse.ArgumentParser(description=summary)
    parser.add_argument("scenarios", nargs="*", help=f"by default all: {', '.join(SCENARIOS)}")
    parser.add_argument("--examples", type=int, default=10, help="for each callable or file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a pattern for the callables' names")
    parser.add_argument("--trail", default=os.devnull, help="a file that names the running call")
    effort = parser.parse_args()
    warnings.simplefilter("ignore")
    cap_memory(GIGABYTES)
    with (
        open(effort.trail, "wb", buffering=0) as trail,
        open(os.dup(1), "w") as report,
        open(os.devnull, "r+") as nowhere,
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stderr(nowhere),
    ):
        # The protocols' servers read and write these themselves.
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)
        judge = Judge(trail)
        watch_for_stray_errors(judge)
        calls, missing = discover()
        for name, reason in missing.items():
            judge.fault(f"no good call of {name}: add one to calls.py", reason)
        calls = [call for call in calls if re.search(effort.only, call.entry.name)]
        try:
            for scenario in effort.scenarios or SCENARIOS:
                SCENARIOS[scenario](judge, calls, effort)
        finally:
            names = {call.entry.name for call in calls}
            found = {"callables": len(names), "calls": judge.calls, "faults": judge.faults}
            print(json.dumps(found, indent=1), file=report)


main()
