"""Rows of floats as bytes. numba compiles it, since torch would pass over each row six times.

Transformers keep a few inputs far larger than the rest, which would use up the 8 bits. A Hadamard rotation
spreads each over 64 others, and the weights, rotated alike, undo it. This needs no calibration data, and a
token's result does not depend on its batch.
"""

from contextlib import suppress

import numpy as np
from numba import njit

STEPS = 3  # of the rotation; each mixes four numbers, and doubles a row's length
SIGNLESS = 0x7FFFFFFF
LEAST_SCALE = 1e-12


@njit(nogil=True, error_model="numpy")
def round_rows(bits: np.ndarray, integers: np.ndarray, scales: np.ndarray, largest: int, zero: int) -> None:
    """`bits` [rows, size] are those of bf16 or 32-bit floats, and the size is a multiple of 4 ** STEPS.

    It fills `scales` [rows], which bring each rotated row's largest magnitude to `largest`, and the bytes
    `integers` = rotated / scales + zero.
    """
    size, shift = bits.shape[1], 32 - 8 * bits.itemsize
    quarter = size // 4
    first, second = np.empty(size, np.float32), np.empty(size, np.float32)
    widened = first.view(np.uint32)
    for row in range(len(bits)):
        given, mixed, spare = bits[row], first, second
        for at in range(size):
            widened[at] = given[at] << shift
        for _ in range(STEPS):
            for at in range(quarter):
                a, b, c, d = mixed[at], mixed[quarter + at], mixed[2 * quarter + at], mixed[3 * quarter + at]
                spare[4 * at], spare[4 * at + 1] = (a + b) + (c + d), (a - b) + (c - d)
                spare[4 * at + 2], spare[4 * at + 3] = (a + b) - (c + d), (a - b) - (c - d)
            mixed, spare = spare, mixed
        # Positive floats sort as their bits do, and only integers may be compared many at a time.
        as_integers, most = mixed.view(np.int32), np.int32(0)
        for at in range(size):
            most = max(most, np.int32(as_integers[at] & SIGNLESS))
        scales[row] = max(np.int32(most).view(np.float32) / largest, LEAST_SCALE)
        factor, rounded = np.float32(1) / scales[row], integers[row]
        for at in range(size):
            rounded[at] = np.int32(np.rint(mixed[at] * factor)) + zero


with suppress(RuntimeError):  # with no folder to write to, each process spends a second compiling it
    round_rows.enable_caching()
