"""Keeping a CPU run from asking the system for its memory again at every layer."""

import ctypes
import platform
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


@cache
def keep_freed_memory() -> None:
    """Have glibc reuse large freed blocks, for the rest of the process.

    It would return each to the kernel, and faulting in the next one's pages
    takes longer than most layers do.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
