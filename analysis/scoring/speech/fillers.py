"""Sounds and asides that are not attempts at recall."""

from functools import cache

import regex

HESITATION = r"[uae]+h+m*|u+[mn]+[hf]*|h+m+n?|m+h*m*|e+r+m*|ok|okay"
ASIDES = {
    "en": (
        r"(that's|that is|that was) (about )?(all|it)( i (can )?(remember|have|got))?"
        r"|i (don't|do not|can't|cannot) (know|remember|think of|recall)"
        r"( any ?more| anything( else)?| the rest)?"
        r"|i (already )?said( that)?( already)?|i (think|guess|remember)|i'm done"
        r"|(let me|lemme) (see|think)|let's see|what else|there was|was it"
        r"|and|then|the|a|an|am|on|up|oh|also|maybe|yeah|sorry|huh"
    ),
    "es": r"eso es todo|no (sé|recuerdo|me acuerdo)( más)?|a ver|creo que|y|el|la|em+|pues|este",
    "fr": r"c'est tout|je (ne )?sais (pas|plus)|et|le|la|euh+|heu+|alors",
    "de": r"das war's|ich weiß nicht( mehr)?|und|der|die|das|äh+m*|also",
}


def is_filler(text: str, language: str, begun: bool = False) -> bool:
    """With `begun`, it is enough that the text could go on to be one.

    >>> is_filler("let me see", "en"), is_filler("sea", "en"), is_filler("let m", "en", begun=True)
    (True, False, True)
    """
    return bool(_fillers(language).fullmatch(text, partial=begun))


@cache
def _fillers(language: str) -> regex.Pattern[str]:
    return regex.compile("|".join(filter(None, [ASIDES.get(language), HESITATION])))
