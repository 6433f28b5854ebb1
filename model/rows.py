"""Linear algebra on rows of floats that are padded to a whole number of lanes."""

import numpy as np

from recallab.model.compiled import inline, routine
from recallab.model.lanes import WIDTH, fill, load, onward, store, total
from recallab.model.scale import Floats


@inline
def padded(length: int) -> int:
    return (length + WIDTH - 1) // WIDTH * WIDTH


@routine
def empty(blocks: int, rows: int, length: int) -> Floats:
    """Blocks of padded rows, each starting on a cache line."""
    size = blocks * rows * padded(length)
    space = np.empty(size + WIDTH)
    skip = -np.intp(space.ctypes.data // 8) % WIDTH
    return space[skip : skip + size].reshape(blocks, rows, padded(length))


@routine
def zeros(blocks: int, rows: int, length: int) -> Floats:
    space: Floats = empty(blocks, rows, length)
    for j in range(space.size):
        space.flat[j] = 0.0
    return space


@inline
def dot(x: Floats, y: Floats) -> float:
    products = fill(0.0)
    j = 0
    while j < len(x):
        products = products + load(x, j) * load(y, j)
        j = onward(j)
    result: float = total(products)
    return result


@inline
def summed(x: Floats) -> float:
    sums = fill(0.0)
    j = 0
    while j < len(x):
        sums = sums + load(x, j)
        j = onward(j)
    result: float = total(sums)
    return result


@inline
def mix(out: Floats, y: Floats, keep: float, x: Floats, take: float) -> None:
    """out ← keep·y + take·x"""
    j = 0
    while j < len(out):
        store(out, j, keep * load(y, j) + take * load(x, j))
        j = onward(j)


@inline
def blend(y: Floats, keep: float, x: Floats, take: float) -> None:
    """y ← keep·y + take·x"""
    mix(y, y, keep, x, take)


@inline
def assign(y: Floats, x: Floats, scale: float) -> None:
    """y ← scale·x"""
    j = 0
    while j < len(y):
        store(y, j, scale * load(x, j))
        j = onward(j)


@inline
def project(y: Floats, x: Floats, matrix: Floats) -> None:
    """y ← x·matrix, in two sums, so that each addition need not wait for the last."""
    j, rows = 0, len(matrix)
    while j < matrix.shape[1]:
        even, odd = fill(0.0), fill(0.0)
        for half in range(rows // 2):
            even = even + x[2 * half] * load(matrix[2 * half], j)
            odd = odd + x[2 * half + 1] * load(matrix[2 * half + 1], j)
        if rows % 2:
            even = even + x[rows - 1] * load(matrix[rows - 1], j)
        store(y, j, even + odd)
        j = onward(j)


@inline
def clear(y: Floats) -> None:
    j = 0
    while j < len(y):
        store(y, j, fill(0.0))
        j = onward(j)
