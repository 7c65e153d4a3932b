"""Keeps freed memory for the next layer's tensors."""

import ctypes
import platform
from functools import cache

MEGABYTE = 1 << 20
# The options of glibc's `mallopt`, by their numbers in malloc.h.
_OPTIONS = {
    -1: 128 * MEGABYTE,  # M_TRIM_THRESHOLD: less than this is not given back
    -2: 64 * MEGABYTE,  # M_TOP_PAD: a thread keeps its heap, which has this size
    -3: 32 * MEGABYTE,  # M_MMAP_THRESHOLD: only larger blocks get pages of their own
}


@cache
def keep_freed_memory() -> None:
    """glibc would give a layer's tensors back to the kernel, which must then clear new pages for the next."""
    if platform.libc_ver()[0] == "glibc":
        for option, size in _OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, size)
