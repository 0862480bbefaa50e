"""Caps on a process's memory and processor time, and a Ctrl-C that comes by itself."""

import contextlib
import faulthandler
import resource
import signal


class Interrupted(KeyboardInterrupt):
    """Raised as Ctrl-C is, in work that has had its share of time."""


def cap_memory(gigabytes):
    """Past this an allocation fails, which in careless native code is an abort."""
    size = int(gigabytes * 2**30)
    resource.setrlimit(resource.RLIMIT_DATA, (size, size))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable()


def peak_megabytes():
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def _interrupt(*_):
    raise Interrupted


@contextlib.contextmanager
def cap_time(seconds, *, interrupt_after=0):
    """Kills the process, with a traceback, once it has used this much processor time.

    Processor time, unlike the clock, does not grow on a loaded machine.
    """
    signal.signal(signal.SIGVTALRM, _interrupt)
    faulthandler.register(signal.SIGPROF, chain=True)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    # It repeats, as Python drops an exception that is raised in a finalizer.
    signal.setitimer(signal.ITIMER_VIRTUAL, interrupt_after, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.setitimer(signal.ITIMER_PROF, 0)
