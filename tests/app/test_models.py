from pathlib import Path

import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from recallab.fits import cores
from recallab.list_store import preview
from recallab.model.context_model import ContextModel
from recallab.study import Study

WILD = {"mechanisms": [], "alpha": 1, "gamma": 0, "encoding_drift": 0.1, "study_retrieval": 0}
SHORT = "--set", "session.lists=8"


def settings(**values):
    return [word for name, x in values.items() for word in ("--set", f"model.{name}={x}")]


def write_lists(path, *lists):
    rows = [
        (subject, number, kind, position, item)
        for number, (subject, *phases) in enumerate(lists, 1)
        for kind, items in zip(("study", "recall"), phases, strict=True)
        for position, item in enumerate(items.split(), 1)
    ]
    columns = ["subject", "list", "trial_type", "position", "item"]
    pd.DataFrame(rows, columns=columns).to_csv(path, index=False)


def test_paper_gives_associations_ratios_and_the_figure(recallab):
    found = recallab("paper", "--alpha", 0.5, "--gamma", 0.8, "--lambda", 0.5, "--runs", 5000)
    assert found["associations"]["td"]["I"]["B"] == pytest.approx(0.3636397147, abs=1e-9)
    assert found["associations"]["hebbian"]["A"]["B"] == pytest.approx(1.52592768, abs=1e-9)
    for kind, (low, high) in found["intervals"].items():
        assert 0 < low < found["ratios"][kind] < high
    assert Path(found["figure"]).read_bytes().startswith(b"\x89PNG")
    assert "calibrated" in recallab.run("paper", "--runs", 100, "--out", "f.svg").stdout


def test_paper_takes_any_pattern(recallab):
    found = recallab("paper", "cat dog hen", "--runs", 100)
    assert found["associations"]["td"] == found["associations"]["hebbian"]
    assert found["ratios"] == {"A->B": None, "I->B": None}


def test_predict_shows_what_td_adds(recallab):
    found = recallab("predict", "ABxCDyABzCDuvIA", "--cue", "I", "--runs", 20_000)["transitions"]
    assert found["I->B"]["td"]["rate"] > 1.3 * found["I->B"]["hebbian"]["rate"]
    assert found["I->B"]["td"]["possible"] > 19_000
    same = recallab("predict", "--runs", 2000, *settings(alpha=0))["transitions"]
    assert same["A->B"]["td"] == same["A->B"]["hebbian"]
    assert recallab("predict", "ABCDEF", "--runs", 100)["transitions"] == {}


def test_no_distractor_means_no_distractor_drift(recallab):
    def rates(*words):
        return recallab("predict", "ABCDABEFABGHIA", "--runs", 2000, *words)["transitions"]

    assert rates("--set", "timing.distractor=0") == rates(*settings(distractor_drift=0)) != rates()


def test_simulate_recalls_the_lists_that_people_see(recallab, tmp_path):
    recallab("simulate", "--participants", 3, "--seed", 5, "--out", "a.csv", *SHORT)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
    events = pd.read_csv("a.csv", keep_default_na=False)
    assert events["simulated"].all()
    list_sets = preview(Study(".", {"session.lists": 8}), [1, 2, 3])
    shown = [one for (session,) in list_sets for one in session if not one.practice]
    for one, (_, rows) in zip(shown, events.groupby(["subject", "list"]), strict=True):
        study, cue, recall = (rows[rows.trial_type == k] for k in ("study", "cue", "recall"))
        assert tuple(study["item"]) == one.words
        assert list(cue["item"]) == ([one.cue] if one.cue else [])
        assert list(recall["position"]) == list(range(1, len(recall) + 1))
        assert recall["item"].is_unique
        assert set(recall["item"]) <= set(one.words) - {one.cue}
        assert set(rows["role"] + rows["item"]) == set(map(str.__add__, one.roles, one.words))

    recallab("simulate", "--participants", 4, "--seed", 5, "--out", "b.csv", *SHORT)
    assert Path("b.csv").read_bytes().startswith(Path("a.csv").read_bytes())


def test_a_race_gives_times_within_the_recall_period(recallab):
    words = "--set", "timing.recall=9", *settings(choice="lba")
    recallab("simulate", "--participants", 2, "--out", "a.csv", *SHORT, *words)
    events = pd.read_csv("a.csv").query("trial_type == 'recall'")
    assert events["time"].between(0, 9).all()
    assert events.groupby(["subject", "list"])["time"].is_monotonic_increasing.all()


PAPER = "ant bell cup door ant bell egg fig ant bell gate hen ink ant", "ink bell ant cup"


@pytest.mark.parametrize(
    ("words", "repeats", "expected"),
    [
        (("ant bell cup door", "door zebra bell door cup"), (), -6.16399078694256),
        (PAPER, (0, 0, 1, 1), -12.782080265931501),
        (PAPER, (0.3, 0.8, 1, 1), -12.641102053422681),
        (PAPER, (0.3, 0.8, 0, 0.5), -11.047612027926885),
    ],
)
def test_fit_with_everything_fixed_evaluates_and_skips_errors(recallab, words, repeats, expected):
    write_lists("a.csv", ("p", *words))
    worked = {
        **dict(zip(("alpha", "gamma", "study_retrieval", "repeat_weight"), repeats, strict=False)),
        "mechanisms": [],
        "choice": "softmax",
        **dict.fromkeys(("distractor_drift", "shared_support"), 0),
        **dict.fromkeys(("primacy_decay", "sensitivity"), 1),
        **{"encoding_drift": 0.7, "start_drift": 0.3, "recall_drift": 0.8, "context_mix": 1 / 3},
        **{"self_support": 2, "primacy_scale": 4, "stop_scale": 0.05, "stop_growth": 0.3},
    }
    found = recallab("fit", "a.csv", "--rule", "td", *settings(**worked))
    assert found["log_likelihood"] == pytest.approx(expected, abs=1e-9)
    assert found["subjects"][0]["parameters"] == {}
    assert ("alpha" in found["subjects"][0]["unidentified"]) == (not repeats)


def test_fit_is_the_same_on_any_number_of_workers(recallab):
    recallab("simulate", "--participants", 3, "--out", "a.csv", *SHORT)
    command = "fit", "a.csv", "--starts", 2, *settings(recall_drift=0.8)
    each, pooled = recallab(*command, "--out", "fits.csv"), recallab(*command, "--pooled")
    assert each == recallab(*command, "--workers", 1) == recallab(*command, "--workers", 3)
    assert pooled == recallab(*command, "--pooled", "--workers", 1)
    assert each["log_likelihood"] > pooled["log_likelihood"]
    for found in each, pooled:
        own = [subject["log_likelihood"] for subject in found["subjects"]]
        assert (len(own), sum(own)) == (3, pytest.approx(found["log_likelihood"]))
        assert found["simulated"]
    assert each["fixed"] == {"recall_drift": 0.8}
    written = pd.read_csv("fits.csv")
    assert list(written["subject"]) == ["sim001", "sim002", "sim003"]
    assert "recall_drift" not in written


def test_fit_says_how_little_one_person_pins_down(recallab):
    recallab("simulate", "--participants", 4, "--out", "a.csv", *SHORT)
    held = {k: x for k, x in ContextModel().values.items() if k not in ("alpha", "stop_scale")}
    said = " ".join(recallab.run("fit", "a.csv", *settings(**held)).stdout.split())
    assert "say little about alpha" in said
    assert "--hierarchical" in said
    words = "--hierarchical", "--draws", 400, "--out", "fits.csv"
    found = recallab("fit", "a.csv", *words, *settings(**held))
    assert found["group"]["converged"]
    for low, high in (one["intervals"]["alpha"] for one in [found["group"], *found["subjects"]]):
        assert low < 0.3 < high
    assert list(pd.read_csv("fits.csv")["subject"][:2]) == ["group", "sim001"]


def test_a_chain_that_has_not_mixed_says_so(recallab):
    recallab("simulate", "--participants", 3, "--out", "a.csv", *SHORT)
    words = "fit", "a.csv", "--hierarchical", "--draws", 100, "--out", "fits.csv"
    said = " ".join(recallab.run(*words).stdout.split())
    assert "The sampler moved slowly for" in said
    assert int(said.split("--draws ")[1].partition(".")[0]) > 100
    assert not pd.read_csv("fits.csv")["converged"][0]


def test_immediate_recall_has_no_distractor_to_fit(recallab):
    words = "--set", "timing.distractor=0"
    recallab("simulate", "--participants", 2, "--out", "a.csv", *SHORT, *words)
    table = pd.read_csv("a.csv").rename(columns={"subject": "who"})
    table.drop(columns="timing_distractor").to_csv("b.csv", index=False)

    def fitted(*words):
        found = recallab("fit", *words, "--rule", "hebbian", "--pooled", "--starts", 1)["pooled"]
        return "distractor_drift" in [*found["parameters"], *found["unidentified"]]

    assert not fitted("a.csv")
    assert not fitted("b.csv", "--subject", "who", *words)
    assert fitted("b.csv", "--subject", "who")


def test_a_mechanism_that_the_config_sets_but_lacks_is_refused(recallab):
    Path("config.yaml").write_text("model:\n  rehearsal: 0.1\n")
    assert "which is off" in recallab.error("predict", "ABAB")
    assert recallab("predict", "ABAB", "--runs", 100, "--rule", "td+rehearsal")["transitions"]


def test_fit_leaves_out_interrupted_lists(recallab):
    write_lists("a.csv", ("p", "ant bell", "bell"), ("q", "cup door", ""), ("r", "egg fig", "fig"))
    pd.read_csv("a.csv").eval("interrupted = list == 2").to_csv("a.csv", index=False)
    fixed = settings(**ContextModel().values)
    assert [one["subject"] for one in recallab("fit", "a.csv", *fixed)["subjects"]] == ["p", "r"]
    assert "Interrupted lists left out: 1" in recallab.run("fit", "a.csv", *fixed).stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("paper A1B", "pattern holds"),
        ("paper --alpha nan", "alpha"),
        ("paper --runs 999999999999", "at most"),
        ("paper --runs 10 --out f.doc", ".png"),
        ("predict ABAB --cue C", "--cue"),
        (f"predict {'ABC' * 13} {' '.join(settings(**WILD))}", "diverges"),
        ("simulate --rule delta", "hebbian or td"),
        ("simulate --rule hebbian --set model.alpha=0.5", "--rule td"),
        ("simulate --rule td+dreaming", "'dreaming' is none of"),
        ("simulate --set model.rehearsal=0.2", "mechanism rehearsal, which is off"),
        ("simulate --rule td-link --set model.link_forward=2", "mechanism link, which is off"),
        ("simulate --rule absent.py", "no model file"),
        ("fit a.csv --pooled --hierarchical", "not both"),
        ("fit a.csv --hierarchical", "two participants"),
        ("fit a.csv --hierarchical --draws 0", "100 to 1,000,000 draws"),
        ("fit a.csv --draws 500", "add --hierarchical"),
        ("compare a.csv", "at least two"),
        ("compare a.csv --rule td --rule TD", "Two models are called td"),
        ("simulate --participants 1000000", "at most"),
        ("simulate --out data/x.csv", "raw data"),
        ("simulate --out x.doc", "must end in"),
        ("simulate --set model.encoding_drift=1", "model.encoding_drift"),
        ("fit a.csv --set model.choice=lba", "only be simulated"),
        ("fit a.csv --out a.csv", "raw data"),
    ],
)
def test_mistakes_get_a_message_and_write_nothing(recallab, tmp_path, command, message):
    write_lists("a.csv", ("p", "ant bell", "bell"))
    assert message in recallab.error(*command.split())
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_fits_use_one_blas_thread_and_leave_a_users_setting_as_it_was():
    def threads():
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = threads()
        with cores(2):
            assert threads() <= {1}
        assert threads() == before
