"""Works round two ways in which Wine 8 is unlike Windows."""

import _winapi
import time

# It aborts in CopyFile2. Without that, `shutil` copies a file's bytes itself.
del _winapi.CopyFile2

# Its clock does not advance in ticks, and Dask waits for ever to see one.
_TICKS_PER_SECOND = 64
_exact_time = time.time
time.time = lambda: int(_exact_time() * _TICKS_PER_SECOND) / _TICKS_PER_SECOND
