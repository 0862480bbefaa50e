"""The calls to Windows that Python's library lacks."""

import _thread
import ctypes
import msvcrt
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from ctypes import wintypes
from typing import Any

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_PROCESS_ALL_ACCESS = 0x1FFFFF
_LIMIT_PROCESS_MEMORY, _DIE_ON_UNHANDLED_EXCEPTION, _KILL_ON_JOB_CLOSE = 0x100, 0x400, 0x2000
_BASIC_PROCESS_ID_LIST, _EXTENDED_LIMIT_INFORMATION = 3, 9
_MAX_LISTED_PROCESSES = 1024


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with the fields that we do not set run together."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("max_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priorities", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("process_memory", ctypes.c_size_t),
        ("other_memory", ctypes.c_size_t * 3),
    )


class _ProcessList(ctypes.Structure):
    _fields_ = (
        ("assigned", wintypes.DWORD),
        ("listed", wintypes.DWORD),
        ("pids", ctypes.c_size_t * _MAX_LISTED_PROCESSES),
    )


def _function(library: str, name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    function = getattr(ctypes.WinDLL(library, use_last_error=True), name)
    function.restype, function.argtypes = result, arguments
    return function  # type: ignore[no-any-return]


_HANDLE, _BOOL, _DWORD, _POINTER = wintypes.HANDLE, wintypes.BOOL, wintypes.DWORD, ctypes.c_void_p
_create_job = _function("kernel32", "CreateJobObjectW", _HANDLE, _POINTER, _POINTER)
_set_job = _function(
    "kernel32", "SetInformationJobObject", _BOOL, _HANDLE, _DWORD, _POINTER, _DWORD
)
_query_job = _function(
    "kernel32", "QueryInformationJobObject", _BOOL, _HANDLE, _DWORD, _POINTER, _DWORD, _POINTER
)
_assign = _function("kernel32", "AssignProcessToJobObject", _BOOL, _HANDLE, _HANDLE)
_terminate_job = _function("kernel32", "TerminateJobObject", _BOOL, _HANDLE, wintypes.UINT)
_open_process = _function("kernel32", "OpenProcess", _HANDLE, _DWORD, _BOOL, _DWORD)
_this_process = _function("kernel32", "GetCurrentProcess", _HANDLE)
_wait = _function("kernel32", "WaitForSingleObject", _DWORD, _HANDLE, _DWORD)
_close = _function("kernel32", "CloseHandle", _BOOL, _HANDLE)
_set_event = _function("kernel32", "SetEvent", _BOOL, _HANDLE)
_compare = _function("kernelbase", "CompareObjectHandles", _BOOL, _HANDLE, _HANDLE)
_suspend = _function("ntdll", "NtSuspendProcess", wintypes.LONG, _HANDLE)
_resume = _function("ntdll", "NtResumeProcess", wintypes.LONG, _HANDLE)


def _checked(result: Any) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _new_job(limits: _Limits) -> Any:
    job = _checked(_create_job(None, None))
    _checked(
        _set_job(job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits))
    )
    return job


def limit_memory(size: int) -> None:
    """Limits the bytes that this process, and each that it starts, may commit."""
    job = _new_job(_Limits(flags=_LIMIT_PROCESS_MEMORY, process_memory=size))
    _checked(_assign(job, _this_process()))


def signal_main_thread(number: signal.Signals) -> None:
    """Runs the signal's handler there. A sleep ends only on the event that Ctrl-C would set."""
    _thread.interrupt_main(number)
    event_of_ctrl_c = ctypes.PYFUNCTYPE(_HANDLE)(("_PyOS_SigintEvent", ctypes.pythonapi))
    _set_event(event_of_ctrl_c())


def is_same_open_file(first: int, second: int) -> bool:
    """As `os.path.sameopenfile`, which on Windows takes any two pipes for one."""
    return bool(_compare(msvcrt.get_osfhandle(first), msvcrt.get_osfhandle(second)))


class ProcessTree:
    """A child and its descendants, in a job object. Windows ends them all if this process dies."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        # A crash ends a process at once, where it might wait with a dialog box.
        self._job = _new_job(_Limits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION))
        self._suspended: list[Any] = []
        # It waits until it is in the job, so that no descendant is born outside.
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | _CREATE_SUSPENDED
        try:
            self.child = subprocess.Popen[bytes](command, creationflags=flags, **options)
        except BaseException:
            _close(self._job)
            raise
        try:
            self._suspended.append(_checked(_open_process(_PROCESS_ALL_ACCESS, 0, self.child.pid)))
            _checked(_assign(self._job, self._suspended[0]))
        except BaseException:
            self.kill()
            raise
        self.resume()

    def _opened_members(self) -> list[Any]:
        found = _ProcessList()
        _query_job(
            self._job, _BASIC_PROCESS_ID_LIST, ctypes.byref(found), ctypes.sizeof(found), None
        )
        handles = (_open_process(_PROCESS_ALL_ACCESS, 0, pid) for pid in found.pids[: found.listed])
        return list(filter(None, handles))

    def suspend(self) -> None:
        if self._job is not None and not self._suspended:
            self._suspended = self._opened_members()
            for process in self._suspended:
                _suspend(process)

    def resume(self) -> None:
        while self._suspended:
            _resume(process := self._suspended.pop())
            _close(process)

    def kill(self, patience_ms: int = 5000) -> None:
        """Returns once they have ended, since until then their files and folders stay locked."""
        if self._job is not None:
            members, (job, self._job) = self._opened_members(), (self._job, None)
            _terminate_job(job, 1)
            self.child.kill()
            self.resume()
            for process in members:
                _wait(process, patience_ms)
                _close(process)
            _close(job)
        self.child.wait()
