import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import recallab as api
from recallab.errors import StudyError
from recallab.model.context_model import ContextModel
from recallab.model.parameters import Parameters

RIVAL = Path(__file__).parents[2] / "docs" / "rival.py"
WORDS = "cat dog lamp desk cat dog river stone cloud".split()  # noqa: SIM905


@pytest.fixture
def rival(recallab):
    shutil.copy(RIVAL, "rival.py")
    return recallab


def all_but(*free):
    values = ContextModel("hebbian", Parameters(mechanisms=["link"])).values
    return {name: value for name, value in values.items() if name not in free}


def test_the_manuals_model_is_short():
    assert len(RIVAL.read_text().splitlines()) < 60
    assert RIVAL.read_text() in RIVAL.with_name("own-model.md").read_text("utf-8")


@pytest.mark.slow
def test_the_manuals_model_loses_to_the_built_in_one_on_real_people(rival, real_data):
    data = real_data / "recall" / "LohnasKahana2014.csv.gz", "--set", "timing.distractor=0"
    rules = "--rule", "hebbian", "--rule", "rival.py"
    found = rival("compare", *data, *rules, "--folds", 2, "--starts", 1)
    assert found["models"]["chain"]["high"] < 0
    assert found["models"]["chain"]["converged"]


def test_the_config_and_the_package_load_without_numba():
    program = "import sys, recallab.config, recallab.model; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-E", "-c", program], check=True)


def test_simulate_takes_words_or_a_table(recallab):
    made = api.simulate([WORDS, WORDS[::-1]], "hebbian", participants=3, seed=1)
    assert made.groupby(["subject", "list"]).ngroups == 6
    assert made["simulated"].all()
    shuffled = made.query("trial_type == 'study'").sample(frac=1, random_state=0)
    for table in made, shuffled.sort_values(["subject", "list"]):
        again = api.simulate(table, "hebbian", seed=1)
        columns = ["subject", "list", "trial_type", "position", "item"]
        assert again[columns].to_numpy().tolist() == made[columns].to_numpy().tolist()
    bare = api.simulate(pd.DataFrame({"list": 1, "item": WORDS}), fixed={"stop_scale": 0})
    assert sorted(bare.query("trial_type == 'recall'")["item"]) == sorted(set(WORDS))


def test_one_list_of_words_is_not_taken_for_patterns_of_letters(recallab):
    with pytest.raises(StudyError, match="'cat' is a word"):
        api.simulate(WORDS)
    made = api.simulate(["ABCAB"], participants=1).query("trial_type == 'study'")
    assert made["item"].tolist() == list("ABCAB")


def test_estimates_reach_participants_whose_names_are_numbers(recallab):
    lists = pd.DataFrame({"subject": 7, "list": 1, "item": WORDS})
    fit = pd.DataFrame({"subject": ["group", "7"], "rule": "td", "stop_scale": [1, 0]})
    made = api.simulate(lists, "td", estimates=fit).query("trial_type == 'recall'")
    assert sorted(made["item"]) == sorted(set(WORDS))  # one who never stops recalls everything


def test_simulated_people_follow_meaning(recallab):
    def to_synonym(model):
        made = api.simulate([["sofa", "river", "tiger", "cloud", "couch", "nail"]] * 20, model)
        words = made.query("trial_type == 'recall'")["item"]
        return ((words == "sofa") & (words.shift(-1) == "couch")).sum()

    assert to_synonym("hebbian") > 2 * to_synonym("hebbian-semantic")


def test_fit_gives_a_row_for_each_participant_or_one(recallab):
    made = api.simulate([WORDS] * 150, "hebbian", 3, alike=True, fixed={"link_forward": 5})
    each = api.fit(made, "hebbian", starts=1, fixed={"sensitivity": 4})
    assert each["subject"].tolist() == ["sim001", "sim002", "sim003"]
    assert "sensitivity" not in each
    (pooled,) = api.fit(
        made, "hebbian", pooled=True, starts=1, fixed=all_but("link_forward")
    ).itertuples()
    assert pooled.link_forward_low < 5 < pooled.link_forward_high < 12
    with pytest.raises(StudyError, match="no parameter of hebbian"):
        api.fit(made, "hebbian", fixed={"sensitivty": 4})


def test_people_can_be_simulated_from_their_own_estimates(recallab):
    fixed = all_but("stop_scale") | {"stop_growth": 0}
    model, lists = "hebbian", [WORDS] * 150
    both = [
        api.simulate(lists, model, 1, alike=True, fixed=fixed | {"stop_scale": stop}).assign(
            subject=name
        )
        for name, stop in (("brief", 0.6), ("full", 0.02))
    ]
    table = pd.concat(both)
    fit = api.fit(table, model, fixed=fixed, starts=1)

    def recalled(table):
        return table[table["trial_type"] == "recall"].groupby("subject").size() / len(lists)

    again = api.simulate(table, model, fixed=fixed, estimates=fit[::-1], seed=5)
    assert recalled(again).to_dict() == pytest.approx(recalled(table).to_dict(), abs=0.5)
    pooled = api.simulate(table, model, fixed=fixed, estimates=fit[:1].assign(subject="pooled"))
    assert recalled(pooled).max() < 1.2
    for wrong, message in [
        ({"model": "td", "estimates": fit}, "estimates are of hebbian"),
        ({"model": model, "estimates": fit[:1]}, "no row for full"),
        ({"fixed": fit}, "give it as `estimates`"),
    ]:
        with pytest.raises(StudyError, match=message):
            api.simulate(table, **wrong)


def test_compare_finds_the_model_that_made_the_data(rival):
    adjacent = "--rule", "rival.py", "--set", "model.reach=0"
    rival("simulate", *adjacent, "--participants", 8, "--out", "a.csv")
    rules = "--rule", "hebbian-all", "--rule", "rival.py:Chain"
    found = rival("compare", "a.csv", *rules, "--starts", 1, "--folds", 2)
    assert (found["best"], found["not_beaten"]) == ("chain", [])
    assert found["models"]["chain"]["low"] > 0
    assert Path(found["figure"]).read_bytes().startswith(b"\x89PNG")
    each = pd.read_csv("results/compare/comparison_participants.csv")
    assert each.groupby("model")["log_likelihood"].sum()["chain"] == pytest.approx(
        found["models"]["chain"]["log_likelihood"]
    )


def test_folds_do_not_depend_on_names_or_order(recallab):
    made = api.simulate([WORDS] * 20, "hebbian", 6)
    renamed = made.assign(subject=made["subject"].map(lambda name: f"p{-int(name[3:]) % 7}"))
    models = {"plain": "hebbian-all", "linked": "hebbian-all+link"}
    first, second = (
        api.compare(table, models, folds=3, starts=1, fixed=all_but("recall_drift", "stop_scale"))
        for table in (made, renamed.sort_values("subject", kind="stable"))
    )
    assert first["model"].tolist() == ["plain", "linked"]
    assert np.allclose(first["log_likelihood"], second["log_likelihood"], atol=0.01)


def test_a_users_own_parameters_can_be_set(rival):
    setting = "--rule", "rival.py", "--set", "model.forward=4e1"
    rival("simulate", *setting, "--participants", 2, "--out", "a.csv")
    found = rival("fit", "a.csv", *setting, "--pooled", "--starts", 1)
    assert found["fixed"] == {"forward": 40}
    assert found["pooled"]["parameters"]["reach"] == pytest.approx(0.4, abs=0.1)
    assert "no parameter of chain" in rival.error(
        "fit", "a.csv", *setting, "--set", "model.alpha=0"
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1 + support", "1 + suport", "rival.py, line 29: NameError"),
        ("import numpy as np", "import numpy as", "SyntaxError"),
        ("Chain(Model)", "Chain", "no subclass"),
        ("class Chain", "class Other(Model): ...\nclass Chain", "Name one"),
    ],
)
def test_a_fault_in_a_users_file_gets_a_message(rival, old, new, message):
    Path("rival.py").write_text(RIVAL.read_text().replace(old, new))
    assert message in rival.error("predict", "ABAB", "--rule", "rival.py", "--runs", 100)


def test_real_and_simulated_people_are_never_pooled(recallab):
    made = api.simulate([WORDS], "td", 2)
    with pytest.raises(ValueError, match="never pooled"):
        api.fit(made.assign(simulated=made["subject"] == "sim001"))
