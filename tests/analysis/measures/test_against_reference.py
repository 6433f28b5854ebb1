"""Every measure against slow code that follows its definition word for word."""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import mean
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recallab.analysis.measures.clustering import semantic_clustering, temporal_clustering
from recallab.analysis.measures.lags import lag_crp, lag_latency
from recallab.analysis.measures.means import means, named
from recallab.analysis.measures.positions import first_recall_probability, serial_position_curve
from recallab.analysis.measures.repetition import presentation_crp, recall_by_spacing

VECTORS = dict(zip("abcde", np.random.default_rng(0).normal(size=(5, 4)), strict=True))


@st.composite
def trials(draw):
    # Lists of seven come with and without repeats, so that some have controls.
    orders = [st.text("abcdefg", min_size=low, max_size=high) for low, high in [(1, 9), (7, 7)]]
    study = draw(st.one_of(*orders, st.sampled_from(["gfedcba", "abcdaeb"])))
    cue = draw(st.none() | st.sampled_from(study))
    typed = draw(st.text(study + "z", max_size=9))
    return SimpleNamespace(who=draw(st.sampled_from("PQ")), study=study, cue=cue, typed=typed)


studies = st.lists(trials(), min_size=1, max_size=10)


def table(lists):
    rows = [
        (trial.who, n, kind, position, item, position**2 / 2)
        for n, trial in enumerate(lists)
        for kind, items in {"study": trial.study, "cue": trial.cue, "recall": trial.typed}.items()
        for position, item in enumerate(items or "", 1)
    ]
    columns = ["subject", "list", "trial_type", "position", "item", "time"]
    return pd.DataFrame(rows, columns=columns)


def places(study, item):
    return [place for place, shown in enumerate(study, 1) if shown == item]


def transitions(trial):
    """Source, target, the items not yet output, and the seconds taken."""
    outputs = [(trial.cue, None)] if trial.cue else []
    outputs += [(item, n**2 / 2) for n, item in enumerate(trial.typed, 1) if item != trial.cue]
    left = set(trial.study)
    for (source, start), (target, end) in pairwise(outputs):
        if source in left:
            left.remove(source)
            if target in left:
                yield source, target, set(left), start and end - start


def lags(study, source, targets):
    return {q - p for p in places(study, source) for t in targets for q in places(study, t)}


def counted(measure, keys, column):
    return {tuple(row[:-1]): row[-1] for row in measure[[*keys, column]].values if row[-1]}


def check(measure, keys, rate, actual, possible, prefix=""):
    assert counted(measure, keys, prefix + "actual") == +actual
    assert counted(measure, keys, prefix + "possible") == +possible
    for *key, value in measure[[*keys, rate]].values:
        key = tuple(key)
        expected = actual[key] / possible[key] if possible[key] else np.nan
        assert value == pytest.approx(expected, nan_ok=True)


@given(studies)
def test_serial_position_curve(lists):
    actual, possible = Counter(), Counter()
    for trial in lists:
        for place, item in enumerate(trial.study, 1):
            if item != trial.cue:
                possible[trial.who, place] += 1
                actual[trial.who, place] += item in trial.typed
    check(serial_position_curve(table(lists)), ["subject", "input"], "recall", actual, possible)


@given(studies)
def test_first_recall_probability(lists):
    actual, possible = Counter(), Counter()
    for trial in lists:
        own = [item for item in trial.typed if item in trial.study and item != trial.cue]
        for place, item in enumerate(trial.study, 1):
            if own and item != trial.cue:
                possible[trial.who, place] += 1
                actual[trial.who, place] += item == own[0]
    check(first_recall_probability(table(lists)), ["subject", "input"], "prob", actual, possible)


@given(studies)
def test_lag_crp_and_latency(lists):
    actual, possible, seconds = Counter(), Counter(), defaultdict(list)
    for trial in lists:
        for source, target, left, latency in transitions(trial):
            possible.update((trial.who, lag) for lag in lags(trial.study, source, left))
            for lag in lags(trial.study, source, [target]):
                actual[trial.who, lag] += 1
                if latency:
                    seconds[trial.who, lag].append(latency)
    check(lag_crp(table(lists)), ["subject", "lag"], "prob", actual, possible)
    measured = counted(lag_latency(table(lists)).dropna(), ["subject", "lag"], "latency")
    assert measured == pytest.approx({key: mean(values) for key, values in seconds.items()})


def ranks(lists, distance, known):
    found = defaultdict(list)
    for trial in lists:
        for source, target, left, _ in transitions(trial):
            others = (left - {target}) & known
            if others and {source, target} <= known:
                chosen = distance(trial.study, source, target)
                rest = np.array([distance(trial.study, source, item) for item in others])
                found[trial.who].append(np.mean((rest > chosen) + (rest == chosen) / 2))
    return pytest.approx({who: mean(values) for who, values in found.items()})


@given(studies)
def test_clustering(lists):
    def lag(study, a, b):
        return min(map(abs, lags(study, a, [b])))

    def angle(study, a, b):
        return -VECTORS[a] @ VECTORS[b] / np.linalg.norm(VECTORS[a]) / np.linalg.norm(VECTORS[b])

    temporal = temporal_clustering(table(lists)).dropna()
    assert dict(temporal[["subject", "rank"]].values) == ranks(lists, lag, set("abcdefg"))
    semantic = semantic_clustering(table(lists), VECTORS).dropna()
    assert dict(semantic[["subject", "rank"]].values) == ranks(lists, angle, set(VECTORS))


def controls(lists):
    for trial in lists:
        for plain in lists:
            alike = plain.who == trial.who and len(plain.study) == len(trial.study)
            if alike and len(set(trial.study)) < len(trial.study) == len(set(plain.study)):
                relabel = str.maketrans(plain.study, trial.study)
                # Typing the real cue again is passed over; its twin would be a repeated recall.
                typed = plain.typed.replace(plain.cue or "-", "").translate(relabel)
                cue = plain.cue and plain.cue.translate(relabel)
                typed = typed.replace(cue or "-", "z")
                yield SimpleNamespace(who=trial.who, study=trial.study, cue=cue, typed=typed)


def check_with_controls(measure, keys, rate, count, lists):
    actual, possible = count(lists)
    check(measure, keys, rate, actual, possible)
    matched = (Counter({k: c[k] for k in possible}) for c in count(controls(lists)))
    check(measure, keys, "control", *matched, prefix="control_")


@given(studies)
def test_recall_by_spacing(lists):
    def count(lists):
        actual, possible = Counter(), Counter()
        for trial in lists:
            for item in set(trial.study) - {trial.cue}:
                at = places(trial.study, item)
                key = trial.who, len(at), at[1] - at[0] - 1 if len(at) > 1 else -1
                possible[key] += 1
                actual[key] += item in trial.typed
        return actual, possible

    measure = recall_by_spacing(table(lists)).fillna({"spacing": -1})
    check_with_controls(measure, ["subject", "presentations", "spacing"], "recall", count, lists)


@given(studies)
def test_presentation_crp(lists):
    def count(lists):
        actual, possible = Counter(), Counter()
        for trial in lists:
            for source, target, left, _ in transitions(trial):
                at = places(trial.study, source)
                if len(at) > 1 and min(np.diff(at)) > 2:
                    for showing, place in enumerate(at, 1):
                        for other, item in enumerate(trial.study, 1):
                            if abs(other - place) <= 2 and item in left:
                                possible[trial.who, showing, other - place] += 1
                                actual[trial.who, showing, other - place] += item == target
        return actual, possible

    measure = presentation_crp(table(lists))
    check_with_controls(measure, ["subject", "presentation", "lag"], "prob", count, lists)


@given(studies)
@settings(max_examples=15)
def test_a_split_by_lists_equals_the_measure_of_each_part(lists):
    whole = table(lists).assign(part=lambda rows: rows["list"] % 2)
    for measure in (serial_position_curve, lag_crp, recall_by_spacing, presentation_crp):
        split = measure(whole, by="part")
        keys = ["subject", *named(measure.__name__).within]
        for part, rows in whole.groupby("part"):
            ours, alone = split[split["part"] == part].fillna(-1), measure(rows).fillna(-1)
            for column in ("actual", "possible"):
                assert counted(ours, keys, column) == counted(alone, keys, column)


@given(studies)
@settings(max_examples=5)
def test_a_users_column_named_control_is_no_matched_control(lists):
    curves = serial_position_curve(table(lists).assign(control=1.0), by="control")
    assert set(means("serial_position_curve", curves)["source"]) <= {"observed"}


@given(studies)
def test_a_split_by_condition_keeps_the_controls_of_other_conditions(lists):
    repeats = [len(set(trial.study)) < len(trial.study) for trial in lists]
    whole = table(lists).assign(condition=lambda rows: np.array(repeats)[rows["list"]])
    split = presentation_crp(whole, by="condition").drop(columns="condition")
    keys = ["subject", "presentation", "lag"]
    assert counted(split, keys, "control_possible") == counted(
        presentation_crp(whole), keys, "control_possible"
    )
