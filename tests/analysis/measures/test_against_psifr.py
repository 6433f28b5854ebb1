"""On lists without repeats, psifr is the field's reference."""

from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from recallab.analysis.measures.categories import category_clustering, category_crp
from recallab.analysis.measures.clustering import semantic_clustering, temporal_clustering
from recallab.analysis.measures.intrusions import intrusions
from recallab.analysis.measures.lags import lag_crp
from recallab.analysis.measures.learning import learning_curve
from recallab.analysis.measures.positions import first_recall_probability, serial_position_curve


@pytest.fixture(scope="module")
def fr(need):
    need(find_spec("psifr"), "psifr is not installed")
    from psifr import fr

    return fr


@pytest.fixture(scope="module")
def peers(real_data):
    return pd.read_csv(real_data / "recall" / "PEERS_notask.csv.gz")


@pytest.fixture(scope="module")
def merged(fr, peers):
    return fr.merge_free_recall(peers)


@pytest.fixture(scope="module")
def a_few(peers, merged):
    """psifr takes seconds to rank the transitions of everyone."""
    subjects = peers["subject"].unique()[::6]
    return [table[table["subject"].isin(subjects)] for table in (peers, merged)]


def assert_same(ours, theirs, keys, columns):
    assert len(ours) > 2
    pd.testing.assert_frame_equal(
        ours.set_index(keys).sort_index()[columns],
        theirs.reset_index().set_index(keys).sort_index()[columns],
        check_dtype=False,
        check_index_type=False,
        rtol=0,
        atol=1e-9,
    )


def test_serial_position_curve(fr, peers, merged):
    assert_same(serial_position_curve(peers), fr.spc(merged), ["subject", "input"], ["recall"])


def test_first_recall_probability(fr, peers, merged):
    theirs = fr.pnr(merged).query("output == 1")
    columns = ["prob", "actual", "possible"]
    assert_same(first_recall_probability(peers), theirs, ["subject", "input"], columns)


def test_lag_crp(fr, peers, merged):
    columns = ["prob", "actual", "possible"]
    assert_same(lag_crp(peers), fr.lag_crp(merged), ["subject", "lag"], columns)


def test_temporal_clustering(fr, a_few):
    peers, merged = a_few
    assert_same(temporal_clustering(peers), fr.lag_rank(merged), ["subject"], ["rank"])


def test_semantic_clustering(fr, a_few):
    peers, merged = a_few
    words = peers["item"].dropna().unique().tolist()
    vectors = np.random.default_rng(0).normal(size=(len(words), 8))
    indexed = merged.assign(item_index=fr.pool_index(merged["item"], words))
    theirs = fr.distance_rank(indexed, "item_index", cdist(vectors, vectors, "cosine"))
    ours = semantic_clustering(peers, dict(zip(words, vectors, strict=True)))
    assert_same(ours, theirs, ["subject"], ["rank"])


def test_intrusions(peers, merged):
    responses = merged[merged["recall"]].drop_duplicates(["subject", "list", "output"])
    earlier = merged.dropna(subset="prior_list").drop_duplicates(["subject", "list", "output"])
    ours = intrusions(peers).astype({"subject": int})
    ours = ours.pivot(index="subject", columns="outcome", values="count")

    def per_subject(rows):
        return rows["subject"].value_counts().reindex(ours.index, fill_value=0).tolist()

    # One person gave a studied word again in two halves, which psifr takes for two intrusions.
    ours.loc[117, ["extra_list", "repeat"]] += [2, -1]
    intruded = ours["prior_list"] + ours["extra_list"]
    assert intruded.tolist() == per_subject(responses.query("intrusion"))
    assert ours["prior_list"].tolist() == per_subject(earlier)
    assert ours["repeat"].tolist() == per_subject(responses.query("repeat > 0 and not intrusion"))


@pytest.fixture(scope="module")
def categorised(fr):
    """Three people of Morton et al. (2013), which comes with psifr, and their merged table."""
    table = fr.sample_data("Morton2013").query("subject <= 3")
    return table, fr.merge_free_recall(table, study_keys=["category"], list_keys=["list_type"])


FILTERS = [
    {},
    {"item_query": "input > 3 and category != 'obj'"},
    {"test_key": "category", "test": lambda a, b: a != b},
    {"item_query": "input < 20", "test_key": "category", "test": lambda a, b: a == "cel"},
]


@pytest.mark.parametrize("filters", FILTERS)
def test_filters_on_items_and_transitions(fr, categorised, filters):
    table, merged = categorised
    counts = ["prob", "actual", "possible"]
    assert_same(
        lag_crp(table, **filters), fr.lag_crp(merged, **filters), ["subject", "lag"], counts
    )
    theirs = fr.lag_rank(merged, **filters)
    assert_same(temporal_clustering(table, **filters), theirs, ["subject"], ["rank"])
    theirs = fr.category_crp(merged, "category", **filters)
    assert_same(category_crp(table, **filters), theirs, ["subject"], counts)


def test_first_recall_among_some_items(fr, categorised):
    table, merged = categorised
    theirs = fr.pnr(merged, item_query="input < 20").query("output == 1")
    ours = first_recall_probability(table, item_query="position < 20")
    assert_same(ours, theirs, ["subject", "input"], ["prob", "actual", "possible"])


@pytest.mark.parametrize("by", ["list_type", "category"])
def test_a_split_by_lists_or_by_items(fr, categorised, by):
    table, merged = categorised
    theirs = pd.concat(
        fr.lag_crp(merged, item_query=f"{by} == {level!r}").assign(**{by: level})
        for level in merged[by].dropna().unique()
    )
    assert_same(lag_crp(table, by=by), theirs, ["subject", by, "lag"], ["actual", "possible"])


def test_category_clustering(fr, categorised):
    table, merged = categorised
    theirs = fr.category_clustering(merged, "category")
    assert_same(category_clustering(table), theirs, ["subject"], ["arc", "lbc"])


def test_learning_over_trials(fr):
    """Two lists come three times each, in new orders, and one of them across two sessions."""
    rng = np.random.default_rng(0)
    rows = [
        (who, 1 + (n > 3), n, kind, position, item, n // 2 + 1)
        for who in "PQR"
        for n, words in enumerate(["abcdef", "abcxyz"] * 3)
        for kind, size in {"study": 6, "recall": rng.integers(1, 7)}.items()
        for position, item in enumerate(rng.permutation(list(words))[:size], 1)
    ]
    columns = ["subject", "session", "list", "trial_type", "position", "item", "trial"]
    table = pd.DataFrame(rows, columns=columns)
    merged = fr.merge_free_recall(table, list_keys=["trial"]).query("study")
    theirs = merged.groupby(["subject", "trial"])[["recall"]].mean()
    ours = learning_curve(table.drop(columns="trial").sample(frac=1, random_state=0))
    assert_same(ours, theirs, ["subject", "trial"], ["recall"])
