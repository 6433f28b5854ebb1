import re
from pathlib import Path

import pandas as pd
import pytest

from recallab.files.errors import FileError
from recallab.stimuli.config import Stimuli
from recallab.stimuli.designs import resolve
from recallab.stimuli.errors import StimulusError
from recallab.stimuli.letters import fold
from recallab.stimuli.likeness import Likeness
from recallab.stimuli.lists import ListMaker
from recallab.stimuli.pool import ENGLISH, load_pool


@pytest.fixture
def pool_of(tmp_path):
    def load(text, language="en", encoding="utf-8"):
        (tmp_path / "pool.csv").write_bytes(text.encode(encoding))
        return load_pool(tmp_path / "pool.csv", language)

    return load


def between(pool, one, other, **settings):
    likeness = Likeness(pool, Stimuli(**settings))
    return likeness.between(pool.words.index(one), pool.words.index(other))


def test_the_english_pool_is_the_screened_list_with_its_facts():
    screened = Path(__file__).parents[2] / "scripts" / "pool_screened.txt"
    pool = load_pool()
    assert list(pool.words) == sorted(set(re.sub("#.*", "", screened.read_text("utf-8")).split()))
    assert len(pool.words) >= 1500 and pd.read_csv(ENGLISH / "words.csv").iloc[:, 1].min() >= 2.7
    assert pool.vectors.any(axis=1).all() and all(pool.pronunciations)


@pytest.mark.parametrize(
    ("way", "pairs"),
    [
        ("meaning", "sofa couch, doctor nurse, bread butter, king queen, apple banana, cow milk"),
        ("spelling", "cat hat, lamp lamb, car carpet, button butter, pepperoni peppermint"),
        ("sound", "flour flower, chair pear, whale tail, key sea, phone bone"),
    ],
)
def test_words_that_people_find_alike_are_found_alike(way, pairs):
    for pair in pairs.split(", "):
        assert between(load_pool(), *pair.split(), avoid=[way]) == way, pair
    assert between(load_pool(), "otter", "pencil") is None


def test_folding_drops_accents_but_not_the_marks_that_spell_other_scripts():
    assert [fold(word) for word in ("NIÑO", "Søn", "ЁЛКА")] == ["nino", "son", "елка"]
    assert fold("かぎ") != fold("かき") and fold("किताब") == "किताब"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("niño\nárbol\nmesa\n", "utf-8"),
        ("\r\nniño \r\n\r\nárbol\r\nmesa\r\nMESA\r\n", "utf-16"),
        ("Palabras españolas\nniño\nárbol\nmesa\n", "utf-8-sig"),
        ("Word\nniño\nárbol\nmesa\n", "utf-8"),
        ("Norms 2020;\n;\nrating;WORD\n1,5;niño\n2;árbol\n3;mesa\n4;banco (río)\n", "utf-8"),
    ],
)
def test_a_pool_reads_the_same_however_it_was_saved(pool_of, text, encoding):
    pool = pool_of(text, "es", encoding)
    assert pool.words == ("árbol", "mesa", "niño")
    assert pool.vectors is None
    assert any("3 of the 3 words" in one and "NOT screened" in one for one in pool.notices)


def test_what_is_left_out_is_named_and_item_can_be_a_word(pool_of):
    pool = pool_of("cat\nitem\n=cmd\nCat\n")
    assert pool.words == ("cat", "item")
    assert "row 3: '=cmd'" in pool.notices[0] and "row 4: 'Cat'" in pool.notices[1]


def test_english_words_borrow_the_shipped_vectors(pool_of):
    pool = pool_of("SOFA\nCOUCH\nZYZZYVA\n")
    assert between(pool, "SOFA", "COUCH") == "meaning"
    assert between(pool, "SOFA", "ZYZZYVA") is None
    assert "1 of the 3 words" in pool.notices[0]


def test_own_vectors_screen_meaning(pool_of):
    pool = pool_of("word;V1;V2;V3\nperro;1;0;0\ncan;0,9;0,1;0\nmesa;0;1;0\nsol;0;0;1\n", "es")
    assert between(pool, "perro", "can") == "meaning"
    assert between(pool, "perro", "mesa") is None
    assert not any("NOT screened" in notice for notice in pool.notices)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no words"),
        ("a,b\ncat,1\n", "none is headed `word`"),
        ("word,v1,v2\ncat,1,2\ndog,1\n", "row 3: every vector column needs a number"),
        ("word,v1,v2\ncat,0,0\n", "row 2"),
        ("cat\n" * 60_000, "the limit is 50,000"),
    ],
    ids=range(5),
)
def test_a_bad_pool_is_refused(pool_of, text, message):
    with pytest.raises(StimulusError, match=message):
        pool_of(text)


@pytest.mark.parametrize(("name", "size"), [("peers_1638.txt", 1638), ("glasgow_norms.csv", 4682)])
def test_real_pools_make_lists(real_data, name, size):
    pool = load_pool(real_data / "pools" / name)
    assert len(pool.words) == size
    made = ListMaker(resolve("twins", Stimuli(fillers=0.2)), pool, Stimuli(), 1, 30, 1)
    words = {word for session in made.list_set(1, 4) for one in session for word in one.words}
    assert len(words) == 4 * (24 * 10 + 6 * 15 + 7)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("word,rating\ncat,1\ndog,2\nTotal,3\nMean,1.5\n", ("cat", "dog")),
        ("cat\ndog\n\nTOTAL\n", ("cat", "dog")),
        ("cat\ndog\ntotal\n", ("cat", "dog", "total")),
        ("word,rating\ntotal,1\ndog,2\n", ("dog", "total")),
    ],
)
def test_a_row_of_totals_is_no_word(pool_of, text, words):
    assert pool_of(text).words == words


def test_a_garbled_pool_is_never_shown(pool_of):
    assert pool_of("дом\nкошка\n", "ru", "cp1251").words == ("дом", "кошка")
    with pytest.raises(FileError, match="UTF-8"):
        pool_of("дом\nкошка\n", "en", "cp1251")
