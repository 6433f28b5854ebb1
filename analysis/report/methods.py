"""The methods section. It says only what the data and their own configs bear out."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.measures.differences import PAIRED, REPEATED, WELCH, WELCH_ANOVA
from recallab.analysis.measures.recalls import PAD, Ints, Recalls
from recallab.analysis.measures.selection import is_filled, item_values
from recallab.analysis.measures.tables import has_repeats, lengths, n_subjects
from recallab.analysis.report import fitted
from recallab.analysis.report.procedure import procedure
from recallab.analysis.report.results import Results
from recallab.analysis.wording import arrows, counted, series, span
from recallab.stimuli.pairs import A_B, CONTROLS, I_B, critical_pairs

MAX_PATTERNS = 12
DEFINITIONS = {
    A_B: "An A→B pair is two items that were shown one after the other at least twice.",
    I_B: "In an I→B pair, B came just after one showing of an item A, I came just before a later "
    "showing of A, and B was never shown after I.",
}
#: Why a response that was not an exact match was credited, by its `method`.
CREDITS = {
    "typo": "as misspelt",
    "sound": "as spelt by sound",
    "plural": "as a plural or singular",
    "variant": "as another standard spelling",
    "beginning": "as the beginning of a word",
    "unfinished": "though cut off by the end of recall",
    "retyped": "after it was given again",
    "joined": "after its parts were joined",
    "split": "after it was split from another word",
    "accepted": "as a listed alternative",
    "unclear": "though the recogniser could not tell it from a studied word",
    "review": "by a person",
}
TESTS = {
    PAIRED: "Two levels that the same participants had were compared by a paired t test.",
    WELCH: "Two levels that different participants had were compared by Welch's t test.",
    REPEATED: "Several levels within participants were compared by a repeated-measures ANOVA "
    "with the Greenhouse–Geisser correction.",
    WELCH_ANOVA: "Several levels between participants were compared by Welch's ANOVA.",
}


def methods(results: Results) -> dict[str, str]:
    """Paragraphs, by heading."""
    paragraphs = {
        "Data": _data(results),
        "Lists": _lists(results.recalls) + _patterns(results.recalls) + _cues(results.recalls),
        **procedure(results.dataset),
        "Scoring": _scoring(results),
        "Analysis": _transitions(results),
        "Comparisons": _comparisons(results),
        **fitted.methods(results.comparison),
    }
    return {heading: text for heading, text in paragraphs.items() if text}


def _data(results: Results) -> str:
    dataset, recalls = results.dataset, results.recalls
    kind = "simulated participant" if dataset.simulated else "participant"
    people = counted(dataset.lists["subject"].nunique(), kind)
    text = f"The data are {counted(len(dataset.lists), 'list')} from {people}. "
    if results.screening.excluded.empty:
        return text + "None was excluded."
    for rule in results.screening.counts.query("lists > 0").itertuples():
        text += (
            f"Excluding any {rule.description[0].lower()}{rule.description[1:]} removed "
            f"{counted(rule.lists, 'list')} from {counted(rule.participants, 'participant')}. "
        )
    left = counted(len(recalls), "list"), counted(n_subjects(recalls), "participant")
    return text + f"That left {' from '.join(left)}."


def _lists(recalls: Recalls) -> str:
    length, repeats = lengths(recalls), int(has_repeats(recalls).sum())
    size = span(length.min(), length.max())
    if not repeats:
        return f"Each list analysed had {size} {'item' if size == '1' else 'items'}."
    how_many = "all" if repeats == len(recalls) else f"{repeats:,}"
    return f"The lists analysed had {size} presentations, and {how_many} of them repeated an item."


def _roles(recalls: Recalls) -> tuple[Ints, NDArray[Any]]:
    """Each [list, item]'s code for its role, and each code's role, which may be ""."""
    if recalls.events is None or "role" not in recalls.events:
        return np.broadcast_to(PAD, recalls.items.shape), np.array([""])
    codes, names = item_values(recalls, "role")
    return codes, np.append(np.where(is_filled(names), np.asarray(names, dtype=object), ""), "")


def _patterns(recalls: Recalls) -> str:
    (codes, roles), repeating = _roles(recalls), has_repeats(recalls)
    examples = pd.DataFrame(codes[repeating]).assign(pattern=recalls.pattern[repeating])
    orders = sorted(
        tuple(roles[of_list[item]] for item in recalls.patterns[pattern] if item != PAD)
        for *of_list, pattern in examples.drop_duplicates().to_numpy()[: MAX_PATTERNS + 1]
    )
    if not 0 < len(orders) <= MAX_PATTERNS or not all(map(all, orders)):
        return ""
    letters = all(len(role) == 1 for order in orders for role in order)
    described = []
    for order in orders:
        found = critical_pairs(order)
        pairs = [
            f"{arrows(kind)}: {', '.join(ends) if len(ends) < 5 else counted(len(ends), 'pair')}"
            for kind in CONTROLS
            if (ends := [f"{p.source} to {p.target}" for p in found if p.kind == kind])
        ]
        described.append(
            ("" if letters else " ").join(order) + f" ({'; '.join(pairs)})" * bool(pairs)
        )
    unit = "letter" if letters else "name"
    names = {role for order in orders for role in order}
    cased = len({name.lower() for name in names}) < len(names)
    return (
        f" Those had the study {'order' if len(orders) == 1 else 'orders'} {series(described)}. "
        f"Each {unit} stands for one item, and a {unit} that comes again is the same item again"
        + ("; capitals and small letters are different items." if cased else ".")
    )


def _cues(recalls: Recalls) -> str:
    cued = np.flatnonzero(recalls.cued)
    if not len(cued):
        return ""
    lists = "every list" if len(cued) == len(recalls) else counted(len(cued), "list")
    text = (
        f" In {lists}, recall began from a cue: one of the list's items was given, and the "
        "participant went on from it. The cue was not counted as a recall."
    )
    (codes, roles), repeating = _roles(recalls), cued[has_repeats(recalls)[cued]]
    given = Counter(roles[codes[repeating, recalls.outputs[repeating, 0]]])
    if "" in given or not 0 < len(given) <= MAX_PATTERNS:
        return text
    shares = (f"{role} in {n:,}" for role, n in given.most_common())
    return f"{text} Of the cued lists with repeats, it was {series(shares)}."


def _scoring(results: Results) -> str:
    dataset = results.dataset
    columns = [
        name for name in ("outcome", "method", "doubtful", "spoken") if name in dataset.events
    ]
    responses = dataset.events.loc[dataset.events["trial_type"] == "recall", columns]
    sentences = []
    if np.any(responses.get("spoken", False)):
        sentences.append("Spoken responses were transcribed.")
        if "vocalisations" in dataset.lists and is_filled(dataset.lists["vocalisations"]).any():
            sentences.append("Talk, coughs and broken-off words were not counted as responses.")
    if results.request.scored_before:
        sentences.append("Responses came with their scores, which were kept.")
    elif all(str(word).isdigit() for word in results.recalls.words if word):
        sentences.append("Items were given as numbers, to which responses were matched by program.")
    else:
        sentences.append(
            "Responses were matched to the studied items by program, ignoring letter case, "
            "accents and spacing."
        )
    method = responses["method"][responses["outcome"].isin(["correct", "repeat"])]
    lenient = Counter(
        CREDITS.get(m, "by another rule") for m in method[~method.isin(["exact", "given"])]
    )
    if lenient:
        reasons = series(f"{n:,} {why}" for why, n in lenient.most_common())
        sentences.append(f"Besides exact matches, responses were credited as follows: {reasons}.")
    if reviewed := int((responses["method"] == "review").sum()):
        sentences.append(f"A person settled {counted(reviewed, 'response')}.")
    if doubtful := int(responses["doubtful"].sum()):
        awaiting = counted(doubtful, "doubtful response")
        sentences.append(f"The program's score stood for {awaiting} that nobody had reviewed.")
    return " ".join(sentences)


def _transitions(results: Results) -> str:
    kinds = set(results.opportunities["kind"])
    sentences = [
        "A transition was two successive outputs that were both first recalls of studied items"
        + ("; a cue could be the first of the two." if results.recalls.cued.any() else "."),
        "A transition from X to Y counted as possible whenever one left X while Y had not been "
        "output.",
        *(text for kind, text in DEFINITIONS.items() if kind in kinds),
    ]
    if kinds & set(CONTROLS.values()):
        sentences.append(
            "A control leads from the same item to the B of another A→B pair that was shown as "
            "often."
        )
    return " ".join(sentences)


def _comparisons(results: Results) -> str:
    compared = [split for split in results.splits if len(split.comparisons)]
    if not compared:
        return ""
    rows = pd.concat([split.comparisons[["test", "scope"]] for split in compared])
    return " ".join(
        [
            f"Measures were compared by {series(split.column for split in compared)}"
            + (", one at a time," if len(compared) > 1 else "")
            + " on one score for each participant and level.",
            *(text for test, text in TESTS.items() if test in set(rows["test"])),
            "Each test left out anyone who lacked a score that it needed.",
            "Its p is given both as it is and with Holm's correction over the measures"
            + (", or over the pairs of one measure." if "pair" in set(rows["scope"]) else "."),
        ]
    )
