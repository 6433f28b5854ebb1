"""Recall goes more often to a word whose meaning is like that of the last output."""

from recallab.model.compiled import inline
from recallab.model.rows import clear
from recallab.model.scale import Floats
from recallab.model.trials import Cosines, Integers


@inline
def likeness(out: Floats, similarity: Cosines, words: Integers, last: int, owner: Integers) -> None:
    """Each trace's cosine with the item `last`. `words` gives each item's row of `similarity`."""
    cosines = similarity[words[last]]
    clear(out)
    for trace in range(len(owner)):
        out[trace] = cosines[words[owner[trace]]]
