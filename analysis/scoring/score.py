"""Say of every response which studied item it is, if any, and what kind of recall that makes."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recallab.analysis.data.columns import flags, numbers
from recallab.analysis.data.dataset import SESSION_KEY, Dataset
from recallab.analysis.data.table import OUTCOMES
from recallab.analysis.errors import DataError
from recallab.analysis.scoring.config import Scoring
from recallab.analysis.scoring.decisions import Decision, Decisions, ListId
from recallab.analysis.scoring.forms import key
from recallab.analysis.scoring.languages import SAMPLE, Languages
from recallab.analysis.scoring.layout import Layout
from recallab.analysis.scoring.matching import Earlier, Match, Matcher
from recallab.analysis.scoring.responses import (
    MOST_JOINED,
    RETYPED,
    REVIEW,
    Response,
    match_responses,
    retyped,
)
from recallab.analysis.scoring.reviewed import corrected, decided
from recallab.analysis.scoring.tabulate import Scores


def score(
    dataset: Dataset,
    config: Scoring,
    decisions: Decisions | None = None,
    exact: bool = False,
    language: str = "en",
    rescore: bool = False,
) -> Dataset:
    """Add `scored_item`, `outcome`, `method`, `doubtful` and `raw_position` to the events.

    A table that has been scored keeps its scores, unless `rescore` or `exact` is set. `exact`
    forgives only letter case, accents and spacing. `language` is that of the sessions that do
    not state their own.

    >>> from recallab.analysis.data.table import REQUIRED, from_table
    >>> rows = [("study", 1, "house"), ("recall", 1, "huose"), ("recall", 2, "horse")]
    >>> table = pd.DataFrame([("P1", 1, *row) for row in rows], columns=REQUIRED)
    >>> score(from_table(table), Scoring()).events["outcome"].tolist()
    ['', 'correct', 'extra_list']
    """
    decisions = decisions or Decisions()
    dataset = corrected(dataset, decisions.recordings)
    scorer = _DatasetScorer(dataset, config, [] if exact else decisions.responses, exact, language)
    keep = not (exact or rescore) and {"scored_item", "outcome"} <= set(dataset.events)
    events = scorer.run(keep)
    notices = [notice for one in scorer.languages.values() for notice in one.notices]
    return replace(dataset, events=events, notices=[*dataset.notices, *notices])


class _DatasetScorer:
    def __init__(
        self,
        dataset: Dataset,
        config: Scoring,
        decisions: list[Decision],
        exact: bool,
        language: str,
    ) -> None:
        self.layout = layout = Layout(dataset.events)
        self.config, self.exact = config, exact
        self.accepted = {key(said): key(word) for said, word in config.accept.items()}
        facts = dataset.sessions[[*SESSION_KEY, "language", "practice_words"]].to_dict("records")
        self.sessions = {(row["subject"], row["session"]): row for row in facts}
        stated = {one.get("stimuli", {}).get("language") for one in dataset.configs} - {None}
        default = stated.pop() if len(stated) == 1 else language
        self.stated = [self.sessions[at[:2]].get("language") or default for at in layout.keys]
        self.languages = {
            name: Languages(name, partial(self._studied, name), config)
            for name in dict.fromkeys(self.stated)
        }
        self.decisions: dict[ListId, dict[tuple[int, str], Decision]] = defaultdict(dict)
        for one in decisions:
            self.decisions[one.of][one.position, one.text] = one
        self.reviewed = {one.of[:3] for one in decisions}
        events = dataset.events
        self.positions = events["position"].to_numpy()
        self.column_names = set(events)
        if "raw_position" in events:
            given = numbers(events["raw_position"])
            self.positions = np.where(np.isnan(given), self.positions, given).astype(np.int64)
        self.details = [
            layout.column("time", np.nan),
            layout.column("spoken", False),
            layout.column("unfinished", False),
            layout.column("confidence", np.nan),
            layout.column("sounds_like", ""),
        ]
        self.checked = flags(events["checked"]) if "checked" in events else None

    def run(self, keep: bool) -> pd.DataFrame:
        layout = self.layout
        copied = layout.copied_items()
        scores = Scores(layout, copied)
        given = _GivenScores(layout) if keep else None
        hard = self._needs_thought(copied)
        spans = layout.spans(hard | given.differ_from(copied) if given else hard, MOST_JOINED - 1)
        copied[hard] = -1
        #: Responses that need no matching have their item's code here, and the others -1.
        self.plain = copied
        self.copies = [*(Match(text, "exact") for text in layout.texts), Match()]
        for index, matcher in self._matchers(spans):
            for row in layout.cues(index):
                scores.cue(row, matcher.strict(layout.texts[layout.codes[row]]).item)
            rows = layout.recalls(index) if given else spans[index]
            stands = given.responses(index, matcher) if given else None
            responses = self._matched(rows, matcher) if stands is None else stands
            if layout.keys[index] in self.reviewed:
                positions = [int(self.positions[response.row]) for response in responses]
                about = self.decisions.get(layout.list_id(index), {})
                responses = decided(responses, positions, about, matcher)
            # Last, so that a reviewer's decision about either response stands.
            scores.set(rows, retyped(responses, matcher) if stands is None else responses)
        return scores.table(self.positions)

    def _matched(self, rows: range, matcher: Matcher) -> list[Response]:
        span = slice(rows.start, rows.stop)
        columns = self.layout.items(rows), *(column[span].tolist() for column in self.details)
        matches = map(self.copies.__getitem__, self.plain[span].tolist())
        responses = list(map(Response._make, zip(rows, rows, *columns, matches, strict=True)))
        if "raw_position" in self.column_names:
            # The parts of a response that was split each hold all of its text.
            runs = groupby(responses, lambda one: (self.positions[one.row], one.text))
            responses = [next(parts) for _, parts in runs]
        if self.exact and {"method", "scored_item"} <= self.column_names:
            responses = [part for one in responses for part in self._as_typed(one)]
        if self.checked is not None:
            responses = [
                one._replace(match=matcher.strict(one.text)._replace(method=REVIEW))
                if self.checked[one.row]
                else one
                for one in responses
            ]
        return match_responses(responses, matcher, self.config.unclear)

    def _as_typed(self, response: Response) -> list[Response]:
        """A typo and its correction apart again, since only the second is exact."""
        events = self.layout.events
        if " " not in response.text or events["method"].iat[response.row] != RETYPED:
            return [response]
        size = len(events["scored_item"].iat[response.row].split())
        words = response.text.split()
        texts = filter(None, [*words[:-size], " ".join(words[-size:])])
        return [response._replace(text=text) for text in texts]

    def _needs_thought(self, copied: NDArray[np.int32]) -> NDArray[np.bool_]:
        """All responses but typed copies of a studied word, in lists with nothing unusual."""
        layout = self.layout
        unusual = np.array([" " in text for text in layout.texts], bool)[layout.codes]
        unusual |= self.positions != layout.events["position"].to_numpy()
        if "spoken" in layout.events:
            unusual |= layout.column("spoken", False)
        reviewed = np.array([at in self.reviewed for at in layout.keys], bool)
        hard = (copied < 0) | ((layout.count(unusual) > 0) | reviewed)[layout.list_of_row]
        if "unfinished" in layout.events:
            hard |= layout.column("unfinished", False)
        return np.asarray(hard & ~layout.is_study)

    def _matchers(self, wanted: Collection[int]) -> Iterator[tuple[int, Matcher]]:
        """A matcher for each wanted list, which knows what its participant saw before it."""
        layout = self.layout
        subjects = {layout.keys[index][0] for index in wanted}
        earlier, last = Earlier(), ("", -1)
        for index, (subject, session, _) in enumerate(layout.keys):
            if subject not in subjects:
                continue
            if subject != last[0]:
                earlier = Earlier()
            if (subject, session) != last:
                last = (subject, session)
                earlier.add(filter(None, self.sessions[last]["practice_words"].split(";")))
            studied = layout.studied(index)
            if index in wanted:
                rules = partial(self.languages[self.stated[index]].rules, subject)
                yield index, Matcher(studied, earlier, None if self.exact else rules, self.accepted)
            earlier.add(studied)

    def _studied(self, language: str) -> dict[str, list[str]]:
        """Each participant's first items in the sessions of this language."""
        items: dict[str, list[str]] = defaultdict(list)
        for index, (subject, _, _) in enumerate(self.layout.keys):
            if self.stated[index] == language and len(items[subject]) < 2 * SAMPLE:
                items[subject] += self.layout.studied(index)
        return items


class _GivenScores:
    """The scores that a table came with."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.columns = [
            layout.column("scored_item", ""),
            layout.column("outcome", ""),
            layout.column("method", ""),
            layout.column("doubtful", False),
        ]

    def differ_from(self, copied: NDArray[np.int32]) -> NDArray[np.bool_]:
        """The responses whose scores say anything but that they copy a studied word."""
        item, outcome, method, doubtful = self.columns
        plain = item == np.array(self.layout.texts, object)[copied]
        plain &= ((outcome == "correct") | (outcome == "repeat")) & (method == "exact")
        return np.asarray(self.layout.is_recall & (~plain | doubtful.astype(bool)))

    def responses(self, index: int, matcher: Matcher) -> list[Response] | None:
        """None unless every response of the list has an outcome."""
        rows = self.layout.recalls(index)
        span = slice(rows.start, rows.stop)
        columns = self.layout.items(rows), *(column[span].tolist() for column in self.columns)
        responses = []
        for row, text, item, outcome, method, doubtful in zip(rows, *columns, strict=True):
            if outcome.lower() not in OUTCOMES:
                return None
            credited = matcher.strict(item).item if item else ""
            if not credited and outcome.lower() in ("correct", "repeat"):
                subject, session, number = self.layout.keys[index]
                raise DataError(
                    f"Subject {subject}, session {session}, list {number}: {text!r} has outcome "
                    f"{outcome}, but its scored_item {item!r} was not studied. Mend either, or "
                    "delete the outcome column to score the table afresh."
                )
            match = Match(credited, method or "given", doubtful, outcome.lower() == "prior_list")
            responses.append(Response(row, row, text, match=match))
        return responses
