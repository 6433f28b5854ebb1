"""At recall, support takes a second step: each word passes some of its own to what it leads to."""

from recallab.model.compiled import inline
from recallab.model.rows import project
from recallab.model.scale import Floats
from recallab.model.trials import Integers
from recallab.model.vectors import AT


@inline
def spread(out: Floats, direct: Floats, owner: Integers, p: Floats, shares: Floats) -> None:
    """`direct` is the support for each trace (rows) from each unit. `out` gets the result.

    `shares` is working space, a row over traces.
    """
    for trace in range(len(owner)):
        for via in range(len(owner)):
            shares[via] = p[AT.spreading] * direct[trace, owner[via]] * (owner[via] != owner[trace])
        shares[trace] = 1.0
        project(out[trace], shares, direct[: len(owner)])
