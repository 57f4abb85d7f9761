"""How many workers this computer can run at once."""

import ctypes
import os
import sys

from app.errors import CaseworkError

VARIABLE = "TRIDENT_WORKERS"

_WORKER_BYTES = 1024**3  # on a long call; a short one takes half of it
_MEMORY_SHARE = 0.5


def most_workers() -> int:
    """One for each core that this process may use, within half of the memory."""
    if given := os.environ.get(VARIABLE, "").strip():
        if not (given.isdecimal() and int(given)):
            raise CaseworkError(f"{VARIABLE} is '{given}'. Set it to 1 or more, or unset it.")
        return int(given)
    return max(min(_cores(), int(_MEMORY_SHARE * _memory_bytes()) // _WORKER_BYTES), 1)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _memory_bytes() -> int:
    if sys.platform == "win32":
        kilobytes = ctypes.c_ulonglong()
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return 1024 * kilobytes.value
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
