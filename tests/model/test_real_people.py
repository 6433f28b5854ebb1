from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from recallab.analysis.inference.trials import as_trials
from recallab.analysis.measures.recalls import encode
from recallab.model.context_model import ContextModel
from recallab.model.fitting import fit
from recallab.model.parameters import Parameters
from recallab.model.population import preset

FILES = {"peers": "PEERS_notask", "lohnas": "LohnasKahana2014"}


@pytest.fixture(scope="module")
def real(real_data):
    tables = {k: pd.read_csv(real_data / "recall" / f"{f}.csv.gz") for k, f in FILES.items()}
    return {name: as_trials(encode(table), immediate=True) for name, table in tables.items()}


@pytest.mark.slow
def test_peers_fits_as_well_as_the_published_model(real, real_data):
    trials = real["peers"]
    published = pd.read_csv(real_data / "recall" / "PEERS_notask_published_fit.csv")
    people = (trials.take(trials.subject == who) for who in range(126))
    fits = [fit(own, "hebbian", Parameters(mechanisms=[])) for own in people]
    assert all(found.converged and len(found.free) == 11 for found in fits)
    mean = -np.mean([found.log_likelihood for found in fits])
    assert mean <= min(587.5, published["negative_log_likelihood"].mean())


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("choice", ["power", "softmax", "lba"])
@pytest.mark.parametrize("name", FILES)
def test_drawn_people_recall_as_real_ones_do(real, name, choice, plain):
    trials, model = (
        real[name],
        ContextModel("hebbian", preset(name, choice, plain).centre, (), name),
    )
    who = np.repeat(np.arange(600), np.sum(trials.subject == 0))[::2]
    lists = replace(trials.take(np.arange(len(who)) % len(trials)), subject=who)
    both = trials, model.simulate(lists, 1, model.people(600, 1))
    observed, modelled = (
        np.bincount(one.subject, (one.recalls >= 0).sum(axis=1)) / np.bincount(one.subject)
        for one in both
    )
    assert modelled.mean() == pytest.approx(observed.mean(), rel=0.1)
    assert modelled.std() == pytest.approx(observed.std(), rel=0.25)
    if not plain:
        # People differ so much in how they start that 600 would leave an error of a point.
        lists = replace(lists, subject=np.arange(len(lists)))
        both = trials, model.simulate(lists, 1, model.people(len(lists), 1))
        onward = [np.mean(np.diff(one.recalls)[one.recalls[:, 1:] >= 0] == 1) for one in both]
        last = [np.mean(one.recalls[:, 0] == one.orders[:, -1]) for one in both]
        assert abs(np.diff([onward, last])).max() < 0.02
