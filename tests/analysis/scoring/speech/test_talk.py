import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallab.analysis.scoring.speech.talk import Heard, kinds, transcript_words


def recalls(said, language="en"):
    """The recalls in what the recogniser wrote. A slash is a pause of two seconds."""
    words = [
        Heard(text, mark, 2 * bool(pause))
        for text, mark, pause in re.findall(r"([\w']+)([^\w\s/]*)( /)?", said)
    ]
    found = zip(words, kinds(words, language), strict=True)
    return " ".join(word.text for word, kind in found if kind == "recall")


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("coin mail rain bank key", "coin mail rain bank key"),
        ("house people time water man", "house people time water man"),
        ("umm, hmm, erm, okay, ham, arm, ear", "ham arm ear"),
        ("and then a hen i think / that's all", "hen"),
        ("coin. can i use the bathroom? mail", "coin mail"),
        ("coin / my sister broke her leg / mail", "coin mail"),
        ("hello, maria, how was the weekend?", ""),
        ("coin, mail, rain, i really can't do this", "coin mail rain"),
        ("coin, hey, mail", "coin mail"),
        ("thank you. / good morning.", ""),
        ("ele- / coin, umb, umbrella", "coin umbrella"),
        ("cy, cider, zumb, ox, kiwi", "cider ox kiwi"),
        ("coughs. coin, coins", "coin coins"),
        ("well, coin, shoot, mail. all right.", "coin mail"),
        ("is this dr. patel? coin", "coin"),
        ("i left it in my... / handbag. coin", "coin"),
        ("and the / coin", "coin"),
        ("coin. nice weather. seriously, / mail", "coin mail"),
        ("jelly, butterfly, lily", "jelly butterfly lily"),
    ],
)
def test_talk_goes_and_recalls_stay(said, kept):
    assert recalls(said) == kept


def test_a_word_that_may_be_a_misheard_recall_is_told_from_a_hesitation():
    said = [Heard(text, ",", 2) for text in ("and", "so", "um", "?")]
    assert kinds(said, "en") == ["lone", "lone", "aside", "recall"]


@pytest.mark.parametrize(
    ("first", "kind"),
    [
        (Heard("cat", ",", 0.5, seconds=0.25), "lone"),
        (Heard("cat", ",", 0.5, seconds=0.45), "recall"),
        (Heard("cat", ",", 3.0, seconds=0.25), "recall"),
        (Heard("hat", ",", 0.5, seconds=0.25), "recall"),
        (Heard("cat", ",", 0, seconds=0.25), "recall"),
        (Heard("kettle", ",", 0.5, seconds=0.38), "lone"),
        (Heard("kettle", ",", 0.5, seconds=0.55), "recall"),
    ],
)
def test_a_false_start_is_brief_and_begins_like_the_word_that_soon_follows(first, kind):
    assert kinds([first, Heard("kettle", seconds=0.6)], "en") == [kind, "recall"]


@pytest.mark.parametrize(
    ("text", "confidence", "responses"),
    [
        ("mole", 0.1, [("mole", 2)]),
        ("mole", 0.9, [("mole", 1), ("?", 2)]),
        ("uh", 0.1, [("?", 2)]),
    ],
)
def test_an_unsure_word_on_a_false_start_moves_to_the_speech_after_it(text, confidence, responses):
    heard = [Heard(text, ".", 0.7, 0.25, 1, confidence), Heard("?", "", 0, 0.5, 2, 0)]
    words = transcript_words(heard, "en")
    assert [(word.item, word.time) for word in words if not word.filler] == responses


def test_other_languages():
    assert recalls("eh, la mesa / no me acuerdo / que tengo una cita / perro", "es") == "mesa perro"
    assert recalls("hmm, koira / se on liian vaikeaa", "fi") == "koira"


@given(
    st.lists(
        st.builds(
            Heard,
            st.sampled_from(["coin", "mail", "rain", "um", "and"]),
            st.sampled_from(["", ",", ".", "..."]),
            st.floats(0, 3),
            seconds=st.floats(0.35, 0.5),
        )
    )
)
def test_a_run_of_nouns_is_never_talk_however_it_is_said(words):
    expected = [word.text not in ("um", "and") for word in words]
    assert [kind == "recall" for kind in kinds(words, "en")] == expected
