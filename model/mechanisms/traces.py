"""Each presentation leaves a trace of its own, and traces compete at recall (instance CMR).

At a `trace_separation` of 0 an item's traces pool their support and share one chance of recall,
which is the model without this mechanism. At 1 each stands alone.
"""

import math

from recallab.model.compiled import inline
from recallab.model.rows import assign, blend
from recallab.model.scale import Floats
from recallab.model.trials import Integers
from recallab.model.vectors import AT


@inline
def pool_support(out: Floats, own: Floats, owner: Integers, p: Floats, items: int) -> None:
    """`own` is the support for each trace (rows) from each unit. `out` gets it after pooling."""
    pooled = 1 - p[AT.trace_separation]
    for trace in range(len(owner)):
        assign(out[trace], own[trace], 1.0)
    for trace in range(items, len(owner)):
        for other in range(trace):
            if owner[other] == owner[trace]:
                blend(out[trace], 1.0, own[other], pooled)
                blend(out[other], 1.0, own[trace], pooled)


@inline
def share_odds(bias: Floats, owner: Integers, p: Floats, shown: Floats) -> None:
    """Give each trace its item's log odds, less what it shares with the item's other traces."""
    for trace, item in enumerate(owner):
        if shown[item] > 1:
            shared = (1 - p[AT.trace_separation]) * math.log(shown[item]) * (trace == item)
            for last in range(len(bias)):
                bias[last, trace] = bias[last, item] - shared
