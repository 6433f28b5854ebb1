"""The decoder's weights, out of a CTranslate2 model."""

import struct
from pathlib import Path

import numpy as np

VERSION = 6
#: By the number that the file gives each type.
TYPES = ("<f4", "i1", "<i2", "<i4", "<f2", "<u2")


def decoder_weights(path: Path) -> dict[str, np.ndarray]:
    """Each array as 32-bit floats, under its name within `decoder/`."""
    with path.open("rb") as file:

        def number(kind: str) -> int:
            return int(struct.unpack(f"<{kind}", file.read(struct.calcsize(kind)))[0])

        def text() -> str:
            return file.read(number("H"))[:-1].decode()

        if (version := number("I")) != VERSION:
            raise ValueError(f"it is in version {version} of CTranslate2's format, not {VERSION}")
        text(), number("I")  # The kind of model, and its revision.
        arrays = {}
        for _ in range(number("I")):
            name, shape = text(), [number("I") for _ in range(number("B"))]
            kind, size = TYPES[number("B")], number("I")
            if name.startswith("decoder/"):
                arrays[name] = _floats(np.frombuffer(file.read(size), kind).reshape(shape))
            else:
                file.seek(size, 1)
        aliases = {text(): text() for _ in range(number("I"))}
    for name, array in arrays.items():
        scale = f"{name}_scale"
        if (divisor := arrays.get(aliases.get(scale, scale))) is not None:
            array /= divisor[..., None]
    arrays |= {alias: arrays[name] for alias, name in aliases.items() if name in arrays}
    return {name.removeprefix("decoder/"): array for name, array in arrays.items()}


def _floats(array: np.ndarray) -> np.ndarray:
    """Unsigned numbers stand for bfloat16, which is the upper half of a float.

    >>> _floats(np.array([0x3F80, 0xC040], np.uint16)).tolist()
    [1.0, -3.0]
    """
    if array.dtype == np.uint16:
        return (array.astype(np.uint32) << 16).view(np.float32)
    return array.astype(np.float32)
