import re

import pandas as pd
import pytest

from recallab import Study
from recallab.analysis.report.procedure import procedure
from recallab.experiment.header import read_header
from recallab.experiment.session import run_session
from recallab.experiment.simulated import SimulatedParticipant
from recallab.loading import load
from recallab.roster import Roster
from tests.lab_fixtures import analysed, attend, events_of, study_of

CONFIG = "design: paper\nsession: {lists: 1, practice: 0, sessions: 2}\n"
QUESTIONS = """
age: {ask: Age, range: [18, 99]}
hand: {ask: Hand, choices: [left, right], required: true}
effort: {ask: Effort, choices: [0, 1, 2], when: after, every_session: true}
strategy: {ask: How, when: after}
"""


def answer(study, subject, *typed):
    class Person(SimulatedParticipant):
        def _answer(self, wording):
            return next(waiting)

    roster, waiting = Roster(study), iter(typed)
    path = roster.open_journal(roster.book(subject))
    run_session(path, Person(read_header(path), lambda one: one.words[:3]))
    assert next(waiting, None) is None
    return path


@pytest.fixture
def asked(tmp_path):
    (tmp_path / "questions.yaml").write_text(QUESTIONS, "utf-8")
    study = study_of(tmp_path, CONFIG)
    answer(study, "P1", "210", "twenty", "20", "", "3", "2", "0")
    answer(study, "P1", "2", "=a story")
    answer(study, "P2", "31", "Left", "")
    answer(study, "P3", "", "2", "1")
    return study


def test_answers_are_checked_may_be_skipped_and_reach_the_session_table(asked):
    sessions = analysed(asked).sessions[["age", "hand", "effort", "strategy"]]
    assert sessions.astype(object).where(sessions.notna(), None).to_numpy().tolist() == [
        [20, "right", "0", "=a story"],
        [20, "right", "2", "=a story"],
        [31, "left", None, None],
        [None, "right", "1", None],
    ]
    kinds = [one["kind"] for one in events_of(next(asked.data.glob("P2*.jsonl")), "screen")]
    assert kinds[:4] == ["consent", "question", "question", "instructions"]
    assert kinds[-2:] == ["question", "debriefing"]


def test_a_simulated_participant_answers_a_scale_of_any_numbers_at_the_first_try(tmp_path):
    scales = "".join(f"  q{n}: {{ask: Q{n}, choices: [2, 20, 200]}}\n" for n in range(12))
    path = attend(study_of(tmp_path, f"{CONFIG}questions:\n{scales}"), "P1")
    assert len(events_of(path, "screen", kind="question")) == 12
    answers = {one["answer"] for one in events_of(path, "answer") if one["question"][0] == "q"}
    assert len(answers) > 1 and answers <= {"2", "20", "200"}


def test_the_methods_count_each_person_once_and_quote_no_free_text(asked):
    text = procedure(analysed(asked))["Participants"]
    assert "25.5 on average (SD 7.8, range 20–31); 1 answer was not given" in text
    assert "“right” (2) and “left” (1)." in text
    assert "story" not in text


def test_answers_are_exported_only_if_kept_by_name(asked, recallab):
    assert {"age", "strategy"} < {*recallab("export", "--no-opportunities")["columns_left_out"]}
    for path in asked.export.rglob("*.*"):
        assert not re.search("story|Hand|left,", path.read_text("utf-8")), path
    recallab("export", "--no-opportunities", "--keep", "age,effort", "--keep", "hand")
    sessions = pd.read_csv("export/tables/sessions.csv")
    assert sorted(sessions["age"].dropna()) == [20, 20, 31]
    assert "strategy" not in sessions
    assert "The answer to: Age" in (asked.export / "dictionary.csv").read_text("utf-8")
    again = procedure(load(asked, "export"))["Participants"]
    assert "25.5 on average" in again
    assert "“right” (2)" in again


def test_the_example_that_init_writes_asks_age_and_gender_once_uncommented(tmp_path, recallab):
    recallab("init")
    path = tmp_path / "questions.yaml"
    assert Study(tmp_path).config.questions == {}
    path.write_text(re.sub(r"(?m)^#(?! \w| `)", "", path.read_text("utf-8")), "utf-8")
    questions = Study(tmp_path).config.questions
    assert {name: one.type for name, one in questions.items()} == {
        "age": "number",
        "gender": "choice",
    }


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ("age: How old?", "questions.age: put the wording under the name"),
        ("age: {range: [1, 2]}", "questions.age.ask is missing"),
        ("age: {ask: Age, range: [99, 18]}", "questions.age: give the range as"),
        ("age: {ask: Age, rang: [1, 2]}", "Did you mean questions.age.range?"),
        ("age: {ask: Age, when: later}", "questions.age.when: Input should be 'before' or"),
        ("tea: {ask: Tea, choices: [yes, no]}", "questions.tea.choices: put yes and no in quotes"),
        ("tea: {ask: Tea, type: choice}", "questions.tea: give 2 to 12 different choices"),
        ("your age: {ask: Age}", "questions.your age: a question's name heads a column"),
        ("language: {ask: Which}", "recallab uses the column name language"),
    ],
)
def test_a_bad_question_is_named(tmp_path, recallab, questions, message):
    (tmp_path / "questions.yaml").write_text(questions, "utf-8")
    assert message in recallab.error("lists")
