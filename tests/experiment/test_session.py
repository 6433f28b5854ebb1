"""The session script, on a virtual clock."""

from itertools import groupby, pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallab.analysis.data.journals import read_journals
from recallab.experiment.config import Session, Timing
from recallab.experiment.duration import minutes
from recallab.experiment.errors import SessionError
from recallab.experiment.header import read_header
from recallab.experiment.microphone import Recording
from recallab.experiment.phases import PHASES, Phase
from recallab.experiment.record import read_record
from recallab.experiment.screen import BACKSPACE, PAUSE, RETURN, Key, View
from recallab.experiment.session import run_session
from recallab.experiment.simulated import SimulatedParticipant
from recallab.experiment.stage import Stage, paginate
from recallab.experiment.text import Text
from recallab.stimuli.lists import StudyList


class Actor(SimulatedParticipant):
    """Does as `script` says at the nth view of a kind: {(kind, n): [(seconds after, key)]}."""

    def __init__(self, path, script=None, recall=lambda studied: studied.words[:2], **habits):
        super().__init__(read_header(path), recall, **habits)
        self.script, self.counts = script or {}, {}

    def _respond(self, view, before):
        if view.kind != before.kind:
            self.counts[view.kind] = self.counts.get(view.kind, 0) + 1
            if (keys := self.script.get((view.kind, self.counts[view.kind]))) is not None:
                self._words += [view.large] * (view.kind == "word")
                for after, key, *held in keys:
                    self._keys.append(Key(key, *(self._time + t for t in (after, *held))))
                return
        super()._respond(view, before)


def typed(text, start=1.0):
    names = {"\n": RETURN, "<": BACKSPACE}
    return [(start + k / 10, names.get(key, key)) for k, key in enumerate(text)]


def run(path, script=None, **options):
    return run_session(path, Actor(path, script, **options))


def kinds(events):
    shown = (one["kind"] for one in events if one["event"] == "screen")
    return [kind for kind, _ in groupby(kind for kind in shown if kind != "gap")]


def test_a_session_goes_from_consent_to_debriefing(new_journal, logged):
    path = new_journal({"session": {"break_every": 2}})
    record = run(path, noticed_pattern=True)
    trial = ["ready", "fixation", "word", "sum", "recall", "time_up"]
    assert kinds(logged(path)) == [
        *["consent", "instructions", *trial, "practice_done", *trial, *trial, "rest", *trial],
        *["questions", "noticed_pattern", "which_pattern", "took_notes", "debriefing"],
    ]
    numbers = [one["number"] for one in logged(path, "screen")]
    assert numbers == list(range(1, len(numbers) + 1))
    assert record.answers == {
        "noticed_pattern": True,
        "which_pattern": "simulated",
        "took_notes": False,
    }
    assert logged(path)[-1]["summary"] == read_record(path).summary()


def test_only_the_last_session_asks_about_the_pattern_and_debriefs(new_journal, logged):
    first, last = (new_journal(session=number, sessions=2) for number in (1, 2))
    run(first), run(last)
    assert "noticed_pattern" not in kinds(logged(first))
    assert logged(first, kind="debriefing")[0]["text"] == Text().goodbye
    assert kinds(logged(last))[:2] == ["welcome_back", "instructions"]
    assert logged(last, kind="debriefing")[0]["text"] == Text().debriefing


def test_text_is_the_labs_own(new_journal, logged):
    text = {"consent": "Uno {x}\n---\nDos", "ready": "Lista {number}/{total}", "took_notes": None}
    path = new_journal({"text": text | {"yes_key": "s", "agree": "{yes} o {no}"}})
    assert run(path, noticed_pattern=True).answers.keys() == {"noticed_pattern", "which_pattern"}
    pages = [(one["text"], one["hint"]) for one in logged(path, kind="consent")]
    assert pages == [("Uno {x}", Text().go_on), ("Dos", "S o N")]
    assert logged(path, kind="ready")[-1]["text"] == "Lista 3/3"


def test_consent_says_how_long_the_session_takes(new_journal, logged):
    run(path := new_journal())
    assert "about 10 minutes" in logged(path, kind="consent")[0]["text"]


def test_listeners_hear_every_event_and_a_failing_one_costs_nothing(new_journal, logged):
    def unplugged(event):
        if event.get("kind") == "word":
            raise OSError("The port is gone.")

    path, heard = new_journal(), []
    record = run_session(path, Actor(path), listeners=[unplugged, heard.append])
    assert [one["n"] for one in heard] == [one["n"] for one in logged(path)[1:]]
    assert record.summary()["clean"] == [1, 2, 3]
    assert [note.partition(": ")[2] for note in record.notes] == ["The port is gone."]


def test_a_new_phase_is_one_entry(new_journal, logged):
    def rate(trial):
        start = trial.show(View("rating", "How many will you recall?", "_"))
        trial.tabulate(rating=trial.stage.entry(start + 30).text)

    path, before = new_journal(), minutes(Session(), Timing(), [4])
    PHASES.insert(2, Phase(rate, lambda *_: 30, lambda *_: ["You will rate each list."]))
    try:
        run(path)
        assert minutes(Session(), Timing(), [4]) - before == pytest.approx(31 / 2)
    finally:
        del PHASES[2]
    assert logged(path, kind="instructions")[1]["text"] == "You will rate each list."
    assert read_journals(path).lists["rating"].tolist() == ["simulated"] * 3


def test_a_long_consent_form_is_broken_into_pages():
    paragraphs = [f"{number} " + "word " * 40 + "end." for number in range(9)]
    pages = paginate("\n\n".join(paragraphs))
    assert [page.split("\n\n") for page in pages] == [paragraphs[k : k + 3] for k in (0, 3, 6)]


def test_words_keep_their_time_and_the_gap_is_jittered(new_journal, logged):
    path = new_journal({"timing": {"distractor": 0}})
    run(path)
    shown = logged(path, "screen")
    lasted = {"word": [], "gap": [], "sum": []}
    for one, after in pairwise(shown):
        lasted.get(one["kind"], []).append(after["t"] - one["t"])
    assert lasted["word"] == pytest.approx([1.6] * 16, abs=1e-5)
    assert len(set(lasted["gap"])) == 16
    assert all(0.8 <= gap <= 1.2 for gap in lasted["gap"])
    assert not lasted["sum"]


def test_with_vsync_durations_are_whole_frames_and_a_late_flip_delays_no_other(new_journal, logged):
    class Monitor(Actor):
        frame, lead = 1 / 75, 1 / 150

        def flip(self):
            missed = 3 * (self._drawn.large == "bell")
            self._time = (int(self._time / self.frame + 1e-6) + 1 + missed) * self.frame
            return super().flip()

    path = new_journal({"timing": {"word": 0.5}})
    record = run_session(path, Monitor(path))
    late = {}
    for one in logged(path, "screen"):
        if "due" in one:
            assert one["due"] * 75 == pytest.approx(round(one["due"] * 75), abs=1e-3)
            if frames := round((one["t"] - one["due"]) * 75):
                late[one["large"]] = frames
    assert late == {"bell": 3}
    assert record.late_frames == 1
    assert record.lists[1].onset_error == pytest.approx(0.04, abs=1e-5)


def test_typing_as_people_type(new_journal):
    path = new_journal()
    keys = [(0.1, "7"), (0.2, RETURN)]  # the end of the last sum
    keys += typed("anx<t\n\n") + typed("x<", 5) + typed("bell cup,", 6)
    keys += [*typed("oak<", 10), (10.8, BACKSPACE, 10.3), (11, RETURN)]
    keys += typed("half", 44.75)
    assert run(path, {("recall", 2): keys}).lists[1].responses == [
        ("ant", 1.0, 1.5, False),
        ("bell", 6.0, 6.4, False),
        ("cup", 6.5, 6.8, False),
        ("o", 10.0, 11.0, False),
        ("hal", 44.75, 45.0, True),
    ]


def test_keys_from_before_recall_do_not_leak_in(new_journal):
    path = new_journal()
    keys = [(-0.01, "x"), (0.01, "x", -0.5), *typed("ant\n")]
    assert [word for word, *_ in run(path, {("recall", 2): keys}).lists[1].responses] == ["ant"]


def test_a_space_stays_inside_a_word_where_the_lists_have_such_words(new_journal):
    path = new_journal(lists=[StudyList("c", ("A", "B"), ("pomme de terre", "7up"))])
    assert [word for word, *_ in run(path).lists[1].responses] == ["pomme de terre", "7up"]


@given(st.lists(st.sampled_from(["a", "é", "ж", " ", BACKSPACE]), max_size=30))
def test_what_is_submitted_is_what_was_echoed(names):
    keys, drawn = iter([Key(name, 1) for name in [*names, RETURN]]), []
    screen = SimpleNamespace(key=lambda until: next(keys), draw=drawn.append, flip=lambda: 0)
    screen.has_input = lambda: False
    stage = Stage(screen, Text(), lambda *event, **facts: None)
    stage.show(View("note", large="_"))
    assert stage.entry().text == drawn[-1].large.removesuffix("_").strip()


def test_sums_are_marked(new_journal, logged):
    path = new_journal()
    run(path, sum_accuracy=0.5)
    sums = logged(path, "sum")
    assert all(one["correct"] == (int(one["answer"]) == sum(one["terms"])) for one in sums)
    assert {one["correct"] for one in sums} == {True, False}


def test_the_cue_stays_until_the_first_word(new_journal, logged):
    path = new_journal()
    run(path)
    assert [one.get("cue") for one in logged(path, kind="recall", list=1)] == ["cup", None]


def test_the_first_judgement_of_each_word_counts(new_journal):
    path = new_journal({"session": {"judgement": True}})
    script = {("word", 5): [(0.4, "x"), (0.5, "J"), (0.6, "f")], ("word", 6): [], ("word", 7): []}
    script |= {("word", 8): [], ("gap", 8): [(0.1, "f")]}
    assert run(path, script).lists[1].judgements == {1: ("j", 0.5), 4: ("f", 1.7)}


@pytest.mark.parametrize("moment", [("word", 6), ("gap", 8), ("sum", 2), ("recall", 2)])
def test_a_pause_within_a_list_marks_it(new_journal, logged, moment):
    path = new_journal()
    script = {moment: [(0.1, PAUSE)], ("paused", 1): [(1, RETURN), (2, PAUSE), (3, "2")]}
    script |= {("note", 1): typed("fire alarm\n"), ("paused", 2): [(1, "1")]}
    summary = run(path, script).summary()
    assert (summary["interrupted"], summary["clean"]) == ([1], [2, 3])
    assert summary["notes"] == ["fire alarm"]
    assert len(logged(path, kind="word", list=1, position=1)) == 1


@pytest.mark.parametrize("moment", [("ready", 2), ("fixation", 2), ("time_up", 2)])
def test_a_pause_between_lists_costs_nothing(new_journal, moment):
    script = {moment: [(0.1, PAUSE)], ("paused", 1): [(1, "1")]}
    assert run(new_journal(), script).summary()["clean"] == [1, 2, 3]


def test_a_stopped_session_resumes_at_the_next_unseen_list(new_journal, logged):
    path = new_journal()
    assert not run(path, {("word", 10): [(0.1, PAUSE)], ("paused", 1): [(1, "3")]}).finished
    before, count = path.read_bytes(), len(logged(path))
    summary = run(path).summary()
    assert path.read_bytes().startswith(before)
    assert kinds(logged(path)[count:])[:2] == ["welcome_back", "ready"]
    assert (summary["finished"], summary["clean"], summary["interrupted"]) == (True, [1, 3], [2])
    with pytest.raises(SessionError, match="finished"):
        run(path)


def test_stopping_at_the_debriefing_finishes(new_journal):
    script = {("debriefing", 1): [(1, PAUSE)], ("paused", 1): [(1, "3")]}
    assert run(new_journal(), script).finished


class FakeMicrophone:
    """Goes silent in the second recording, and is still gone at the first attempt to go on."""

    def __init__(self):
        self.paths, self.attempts, self.name = [], 0, "Headset"

    def reconnect(self):
        self.attempts += 1
        if self.attempts == 3:
            raise SessionError("Still gone.")

    def start(self, path, clock):
        self.paths.append(path)
        return clock() - 0.02

    def problem(self):
        return "No signal." if len(self.paths) == 2 else None

    def stop(self):
        return Recording(0, 45, -20, None)


def test_a_failing_microphone_calls_the_experimenter(new_journal, logged):
    path, microphone = new_journal({"session": {"recall": "spoken"}}), FakeMicrophone()
    actor = Actor(path, {("paused", 1): [(1, "1")], ("paused", 2): [(1, "1")]})
    record = run_session(path, actor, microphone)
    assert [one["reason"] for one in logged(path, "pause")] == ["No signal.", "Still gone."]
    assert (record.summary()["interrupted"], record.summary()["clean"]) == ([1], [2, 3])
    assert not logged(path, "response")
    assert logged(path, "start")[0]["microphone"] == "Headset"
    assert record.lists[2].recording_start == -0.02
    assert microphone.paths[2] == path.with_name(record.lists[2].recording)
    assert len(set(microphone.paths)) == 4


def test_the_estimated_length_is_near_a_simulated_sessions(new_journal):
    path = new_journal()
    reading = (150 + 60) / 60  # allowed for people, but the simulated one skims
    estimate = minutes(Session(lists=3), Timing(), [4])
    assert estimate - reading < run(path).seconds / 60 < estimate
    assert 50 < minutes(Session(), Timing(), [15]) < 60


@pytest.mark.parametrize(
    ("schema", "values", "message"),
    [
        (Timing, {"gap": [1.2, 0.8]}, "shorter gap first"),
        (Timing, {"gap": [0, 8, 1, 2]}, "decimal points"),
        (Timing, {"word": 0}, "greater than 0"),
        (Timing, {"recall": 45_000}, "milliseconds, write 45."),
        (Timing, {"word": 500}, "milliseconds, write 0.5"),
        (Timing, {"gap": [800, 1200]}, "milliseconds, write 0.8"),
        (Session, {"room": 2}, "rooms is 1"),
        (Text, {"yes_key": "N"}, "must differ"),
        (Text, {"no_key": False}, "in quotes"),
    ],
)
def test_settings_that_cannot_work_are_refused(schema, values, message):
    with pytest.raises(ValueError, match=message):
        schema(**values)
