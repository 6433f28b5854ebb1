"""The lists that one participant studies: a schedule, with words in its roles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from recallab.stimuli.balance import shuffled
from recallab.stimuli.config import Stimuli
from recallab.stimuli.deal import deal
from recallab.stimuli.designs import PRACTICE, Design, ScheduledList, schedule
from recallab.stimuli.errors import StimulusError
from recallab.stimuli.letters import fold
from recallab.stimuli.likeness import Likeness
from recallab.stimuli.pairs import I_B, I_B_CONTROL, critical_pairs
from recallab.stimuli.pool import Pool
from recallab.stimuli.treatment import Sparse, Treatment

#: One word comes twice, but no pair does, and the cue is never the word before the repeat.
PRACTICE_ROLES = ("p1", "p2", "p3", "p4", "p2", "p5", "p6", "p7")
PRACTICE_CUES = ("p3", "p5", "p1")


@dataclass(frozen=True)
class StudyList(Sparse):
    condition: str
    #: The pattern's role, and the word, of each presentation.
    roles: tuple[str, ...]
    words: tuple[str, ...]
    #: The word that recall starts from.
    cue: str | None = None
    practice: bool = False
    #: What its condition changes about how it runs.
    treatment: Treatment | None = None
    #: The participant's group.
    group: str | None = None
    #: A sheet's other columns, with a value for each presentation.
    columns: dict[str, tuple[str, ...]] | None = field(default=None, hash=False)


#: One participant slot's sessions, each with its practice lists first.
ListSet = list[list[StudyList]]


class ListMaker:
    """Makes any slot's lists from the seed alone, so that no slot depends on another.

    A team of consecutive slots is dealt the same sets of words. Every second slot moves each word
    on by one role, until it has had them all. The slot between swaps B with its matched control,
    so the same two words are an I→B pair for one person and its control for the next.
    """

    def __init__(
        self, design: Design, pool: Pool, settings: Stimuli, seed: int, lists: int, practice: int
    ) -> None:
        self.design, self.pool, self.settings, self.seed = design, pool, settings, seed
        self.lists, self.practice = lists, practice
        self.team_size = 2 * max(len(set(condition.roles)) for condition in design.conditions)
        self._index = {fold(word): index for index, word in enumerate(pool.words)}
        self._deal = lru_cache(maxsize=64)(self._deal_afresh)

    def list_set(
        self, slot: int, sessions: int, earlier: Sequence[list[StudyList]] = ()
    ) -> ListSet:
        """The slot's sessions. Any that are given as `earlier` stay, and their words are spent."""
        if len(earlier) >= sessions:
            return list(earlier)
        plans = [self._trials(slot, number + 1) for number in range(len(earlier), sessions)]
        spent = {fold(word) for session in earlier for one in session for word in one.words}
        used = frozenset(self._index[word] for word in spent if word in self._index)
        needed = len(used) + sum(len(set(trial.roles)) for plan in plans for trial in plan)
        numbers = (
            f"One participant needs {needed:,} different words, for {sessions * self.lists:,} "
            f"lists and {sessions * self.practice} for practice, and the pool has "
            f"{len(self.pool.words):,}"
        )
        mend = "Use a larger pool (stimuli.pool), or lower session.lists or session.sessions."
        if needed > len(self.pool.words):
            raise StimulusError(f"The pool is too small. {numbers}. {mend}")

        team, member = divmod(slot - 1, self.team_size)
        made = list(earlier)
        for trials in plans:
            order = _dealing_order(trials)
            sizes = tuple(len(set(trials[place].roles)) for place in order)
            hands = self._deal(team, sizes, used)
            if hands is None:
                raise StimulusError(
                    f"The pool is too small. {numbers}, but too many of them are close in meaning, "
                    f"spelling or sound to share a list of {max(sizes)}. {mend} "
                    "Or screen less, with stimuli.avoid or stimuli.max_similarity."
                )
            used = used.union(*hands)
            dealt = dict(zip(order, hands, strict=True))
            made.append([self._fill(trial, dealt[k], member) for k, trial in enumerate(trials)])
        return made

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness(self.pool, self.settings)

    def _trials(self, slot: int, session: int) -> list[ScheduledList]:
        cues = PRACTICE_CUES if self.design.cued else (None,)
        practice = [
            ScheduledList(PRACTICE, PRACTICE_ROLES, cues[k % len(cues)])
            for k in range(self.practice)
        ]
        return practice + schedule(self.design, self.lists, slot, session, self.seed)

    def _deal_afresh(
        self, team: int, sizes: tuple[int, ...], used: frozenset[int]
    ) -> list[list[int]] | None:
        deck = shuffled(range(len(self.pool.words)), self.seed, "words", team)
        return deal([word for word in deck if word not in used], sizes, self._likeness.between)

    def _fill(self, trial: ScheduledList, hand: list[int], member: int) -> StudyList:
        shift, partner = divmod(member, 2)
        words = {
            role: self.pool.words[hand[(k + shift) % len(hand)]]
            for k, role in enumerate(_casting(trial.roles, bool(partner)))
        }
        return StudyList(
            trial.condition,
            trial.roles,
            tuple(words[role] for role in trial.roles),
            words[trial.cue] if trial.cue else None,
            trial.condition == PRACTICE,
            trial.treatment,
        )


def _dealing_order(trials: list[ScheduledList]) -> list[int]:
    """Each condition's first list, then each one's second: alike for all, whatever their order."""
    seen: Counter[str] = Counter()
    rank = {}
    for place in sorted(range(len(trials)), key=lambda place: trials[place].cue or ""):
        condition = trials[place].condition
        seen[condition] += 1
        rank[place] = seen[condition], condition
    return sorted(rank, key=rank.__getitem__)


@lru_cache(maxsize=1024)
def _casting(roles: tuple[str, ...], partner: bool) -> list[str]:
    """The roles in the order in which they take words.

    >>> ["".join(_casting(tuple("ABxCDyABzCDuvIA"), partner)) for partner in (False, True)]
    ['ABxCDyzuvI', 'ADxCByzuvI']
    """
    cast = list(dict.fromkeys(roles))
    if not partner:
        return cast
    pairs = critical_pairs(roles)
    for control in (pair for pair in pairs if pair.kind == I_B_CONTROL):
        for pair in pairs:
            if pair.kind == I_B and pair.source == control.source and not pair.backward:
                swap = {pair.target: control.target, control.target: pair.target}
                return [swap.get(role, role) for role in cast]
    return cast[::-1]
