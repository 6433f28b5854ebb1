"""Parameters as flat vectors, for the kernels.

TD's two terms are separate entries of a vector: `alpha` weighs the error term and `lookahead`
(`alpha` times `gamma`) the look-ahead term. Kernels take negative values for both, so that each
can be estimated on either side of Hebbian learning.
"""

from collections import namedtuple
from functools import cache
from operator import itemgetter
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from recallab.model.errors import ModelError
from recallab.model.parameters import USES, Parameters
from recallab.model.scale import Floats

NAMES = tuple("lookahead" if name == "gamma" else name for name in USES)
#: Each entry's place, as in `vector[AT.alpha]`. numba compiles these to constants.
AT: Any = namedtuple("AT", NAMES)(*range(len(NAMES)))

_entries, _LAYOUT = itemgetter(*USES), Struct(f"{len(NAMES)}d")


def to_vector(parameters: Parameters) -> Floats:
    """A mechanism that the model lacks gets the values that switch it off."""
    values, vector = vars(parameters) | _switched_off(parameters.mechanisms), np.empty(len(NAMES))
    values["gamma"] *= values["alpha"]
    _LAYOUT.pack_into(vector.data, 0, *_entries(values))
    return vector


@cache
def _switched_off(mechanisms: tuple[str, ...]) -> dict[str, float]:
    return {
        n: float(use.off) for n, use in USES.items() if use.mechanism not in (None, *mechanisms)
    }


def place(name: str) -> int:
    """Where a parameter is in a vector. `gamma` has the place of `lookahead`."""
    return int(AT.lookahead if name == "gamma" else getattr(AT, name))


def from_vector(vector: ArrayLike, base: Parameters) -> Parameters:
    """The parameters in a vector; `base` gives the switches, and `gamma` where `alpha` is 0."""
    entries = np.asarray(vector).tolist()
    values = {name: entries[place(name)] for name in base.in_use}
    values["gamma"] = values["gamma"] / values["alpha"] if values["alpha"] else base.gamma
    return base.replace(**values)


def as_vectors(vectors: ArrayLike) -> Floats:
    """One vector or several, as the matrix that kernels take."""
    matrix = np.array(vectors, np.float64, order="C", ndmin=2, copy=None)
    if matrix.shape[1:] != (len(NAMES),):
        raise ModelError(f"A parameter vector has {len(NAMES)} entries, in the order of NAMES.")
    return matrix
