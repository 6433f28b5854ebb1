"""Which words are not attempts at recall: talk, asides, hesitations and broken-off words.

Talk is known by its small words, never by its speed. Nothing here knows what was studied.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from recallab.analysis.scoring.lexicon import lexicon
from recallab.analysis.scoring.pronunciation import by_ear
from recallab.analysis.scoring.responses import LOW_CONFIDENCE
from recallab.analysis.scoring.speech.transcripts import Word

#: Seconds of quiet that end a phrase: at a comma, with no mark, and after a word such as "my".
PAUSE_AT_COMMA, PAUSE, PAUSE_FOR_WORD = 0.25, 1.0, 3.0
#: The most seconds between a false start and the word itself.
RESTART = 2.0
#: A sound may be cut short if it takes under this many seconds, and this share of the next one.
BRIEF, BRIEF_SHARE = 0.35, 0.67
#: Sounds of any language. The empty word stands for a sound that was not written down.
HESITATION = (
    r"[uae]+h+m*|u+[mn]+[hf]*|h+m+n?|m+h*m*|e+r+m*|o+h+|(ha)+h?|heh|s+h+|[pw]hew|ugh|ahem|[hn]uh"
    r"|ok|okay|"
)
#: What people say around the words that they recall.
ASIDES = {
    "en": (
        r"(that's|that is|that was) (about )?(all|it)( i (can )?(remember|have|got))?"
        r"|i (don't|do not|can't|cannot) (know|remember|think of|recall)"
        r"( any ?more| anything( else)?| the rest)?"
        r"|i (already )?said( that)?( already)?|i (think|guess|remember)|i'm done"
        r"|(let me|lemme) (see|think)|let's see|what else|there was|was it"
        r"|oh (my god|god|boy|man|dear|well)|and|or|then|the|a|an|also|maybe|yeah|sorry"
        r"|(all )?right|well|great|perfect|whoa|yikes|[gj]eez|jesus( christ)?|darn|damn|dang|shoot"
        r"|shit|crap|fuck|hem|hum|[ae]ye|(cough|sigh|laugh|sniff)(s|ing)|laughter|clears throat"
    ),
    "es": r"eso es todo|no (sé|recuerdo|me acuerdo)( más)?|a ver|creo que|y|el|la|em+|pues|este",
    "fr": r"c'est tout|je (ne )?sais (pas|plus)|et|le|la|euh+|heu+|alors",
    "de": r"das war's|ich weiß nicht( mehr)?|und|der|die|das|äh+m*|also",
}
#: Words of grammar, of conversation and of comment that are no nouns. Contractions count too.
SMALL_ENGLISH_WORDS = """
    i me my mine myself you your yours he him his she her it its we us our they them their
    this that these those there here what which who whose when where why how
    one some any all both each every other others another more most many much few such
    something anything nothing everything somebody anybody nobody someone anyone everyone
    am is are was were be been being do does did doing done have has had having
    could would should shall must might cannot gonna wanna gotta
    to of in on at by for from with without about into onto over under after before between
    up down out off through until since as than but so if because though
    not no nope yes yep never always just only very too quite really pretty almost already still
    again ever even now else enough actually probably anyway alright away yet today
    go goes going went gone come comes coming came get gets getting got take took keep kept
    know knew think thought say says saying said tell told remember remembered forget forgot
    try trying need want wait let give gave make made put seen hear heard guess
    please thank thanks hello hi hey bye goodbye excuse good fine sure ready gosh wow oops nah
    next last dr mr mrs ms
    nice lovely wonderful excellent brilliant amazing better best correct easy interesting
    bad worse worst wrong hard harder tough difficult tricky impossible terrible awful horrible
    ridiculous stupid silly weird strange funny crazy boring tired nervous confused finished
    honestly seriously definitely exactly obviously literally basically totally completely
    absolutely certainly apparently hopefully unfortunately finally nearly hardly barely
"""
#: No English sentence ends on these. A title's full stop ends none either.
UNFINISHED = r"the|an?|my|your|our|their|of|to|with|from"
TITLES = r"dr|mrs?|ms"
#: In other languages, this many of the most frequent words are the small ones.
SMALL_WORDS = 100

#: The text of clear speech that the recogniser did not write down.
UNWRITTEN = "?"

Kind = Literal["recall", "aside", "lone", "talk"]


class Heard(NamedTuple):
    text: str
    #: The punctuation that the recogniser put after it.
    mark: str = ""
    #: The seconds of quiet after it.
    pause: float = 0
    #: How long it lasts.
    seconds: float = 0.5
    time: float = 0
    confidence: float = 1


def transcript_words(heard: Sequence[Heard], language: str) -> list[Word]:
    """The words of a transcript, each marked as a recall or a filler."""
    words = [
        Word(
            item=word.text,
            time=word.time,
            confidence=round(word.confidence, 2),
            filler=kind != "recall",
            lone=kind == "lone",
        )
        for word, kind in zip(heard, kinds(heard, language), strict=True)
    ]
    # Whisper tidies a false start away, and may put the word there instead of where it was said.
    for at, (word, after) in enumerate(pairwise(heard)):
        unsure = not words[at].filler and word.confidence < LOW_CONFIDENCE
        if unsure and after.text in ("", UNWRITTEN) and _is_cut_short(word, after):
            words[at + 1] = words[at].model_copy(update={"time": after.time})
            words[at] = Word(item="", time=word.time, confidence=0, filler=True)
    return words


def kinds(words: Sequence[Heard], language: str) -> list[Kind]:
    """What each word is. A "lone" one is no recall as written, but may be one that was misheard.

    >>> said = [Heard("um"), Heard("dog", "."), *map(Heard, "is it lunch".split())]
    >>> kinds(said, "en")
    ['aside', 'recall', 'talk', 'talk', 'talk']
    """
    found = [kind for phrase in _split(words, _ends_phrase) for kind in _phrase(phrase, language)]
    return [
        (_as_false_start(word, after) or kind) if kind in ("recall", "lone") else kind
        for word, after, kind in zip(words, [*words[1:], Heard("")], found, strict=False)
    ]


def _is_cut_short(word: Heard, after: Heard) -> bool:
    """Whether its sound is as brief as a false start of the word after it would be."""
    brief = word.seconds < BRIEF or word.text == after.text
    return 0 < word.pause < RESTART and brief and word.seconds < BRIEF_SHARE * after.seconds


def _split(words: Sequence[Heard], ends: Callable[[Heard], object]) -> list[Sequence[Heard]]:
    cuts = sorted({0, len(words), *(at for at, word in enumerate(words, 1) if ends(word))})
    return [words[start:end] for start, end in pairwise(cuts)]


def _ends_phrase(word: Heard) -> bool:
    if re.search(r"[.?!。]", word.mark.replace("...", "")) and not re.fullmatch(TITLES, word.text):
        return True
    if "," in word.mark:
        return word.pause >= PAUSE_AT_COMMA
    return word.pause >= (PAUSE_FOR_WORD if re.fullmatch(UNFINISHED, word.text) else PAUSE)


def _phrase(words: Sequence[Heard], language: str) -> list[Kind]:
    """A clause that goes with talk is talk too, as a name is, unless it is one of a run."""
    clauses = [_clause(one, language) for one in _split(words, lambda word: "," in word.mark)]
    if any("talk" in clause for clause in clauses):
        recalls = [False, *("recall" in clause for clause in clauses), False]
        clauses = [
            clause if recalls[at] or recalls[at + 2] else ["talk"] * len(clause)
            for at, clause in enumerate(clauses)
        ]
    return [kind for clause in clauses for kind in clause]


def _clause(words: Sequence[Heard], language: str) -> list[Kind]:
    """With its asides set apart, a clause is talk if any small word is left in it."""
    found: list[Kind] = ["recall"] * len(words)
    asides = "|".join(filter(None, [ASIDES.get(language), HESITATION]))
    text = "".join(f"{word.text} " for word in words)
    for match in re.finditer(rf"(?<!\S)(?:{asides}) ", text):
        for at in range(text.count(" ", 0, match.start()), text.count(" ", 0, match.end())):
            found[at] = "aside"
    rest = [word.text for word, kind in zip(words, found, strict=True) if kind == "recall"]
    small = any(_is_small(word, language) for word in rest)
    if len(words) > 1:
        return ["talk"] * len(words) if small else found
    if re.fullmatch(HESITATION, words[0].text):
        return ["aside"]
    return ["lone"] if small or not rest or _is_syllable(rest[0], language) else found


def _is_syllable(text: str, language: str) -> bool:
    """A grunt or a broken-off word is written as a few letters that make no word."""
    if language != "en" or len(text) > 4 or text in ("ax", "ox", "tv", UNWRITTEN):
        return False
    return len(text) <= 2 or not lexicon(language).is_word(text)


def _is_small(word: str, language: str) -> bool:
    contraction = language == "en" and re.search(r"'(t|m|re|ve|ll|d)$", word)
    return bool(contraction) or word.removesuffix("'s") in _small_words(language)


@cache
def _small_words(language: str) -> frozenset[str]:
    from wordfreq import available_languages, top_n_list

    if language == "en":
        return frozenset(SMALL_ENGLISH_WORDS.split())
    return frozenset(top_n_list(language, SMALL_WORDS) if language in available_languages() else ())


def _as_false_start(word: Heard, after: Heard) -> Kind | None:
    """Whisper writes one with a dash, as the next word's beginning, or as some whole word."""
    begun = after.text.startswith(word.text) and len(after.text) > len(word.text) + 1
    if word.mark.startswith(("-", "—")) or (begun and word.pause < RESTART):
        return "aside"
    alike = by_ear(word.text)[:1] == by_ear(after.text)[:1] != UNWRITTEN
    return "lone" if alike and _is_cut_short(word, after) else None
