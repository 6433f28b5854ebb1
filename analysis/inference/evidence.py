"""The fits and estimates that a verdict draws on, each computed when first asked for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from recallab.analysis.inference import fit_checks
from recallab.analysis.inference.config import RIVALS, Inference
from recallab.analysis.inference.contrast import Contrast
from recallab.analysis.inference.estimate import Estimate
from recallab.analysis.inference.pooled import PooledFit, sampled
from recallab.analysis.inference.trials import as_trials
from recallab.analysis.measures.recalls import Recalls
from recallab.analysis.measures.transitions import chances
from recallab.model.context_model import TERMS, ContextModel, SeparateTerms
from recallab.model.fitting import fit
from recallab.model.interface import Model
from recallab.model.parameters import STUDY, USES, Parameters
from recallab.model.timing import for_timings, plain_name
from recallab.model.trials import Trials
from recallab.stimuli.pairs import I_B

#: Where the verdict's fit starts, whatever the config says: with a little of everything.
START = Parameters(
    mechanisms=RIVALS,
    alpha=0.1,
    end_update=0.3,
    repeat_weight=0.6,
    study_retrieval=0.7,
    encoding_drift=0.7,
    distractor_drift=0.9,
    start_drift=0.2,
    recall_drift=0.75,
    context_mix=0.4,
    self_support=0.3,
    shared_support=0.3,
    primacy_scale=2,
    primacy_decay=1,
    sensitivity=3,
    link_forward=0.8,
    link_backward=0.5,
    link_growth=1.7,
    link_followed=0.3,
    trace_separation=0.3,
    cue_weight=0.9,
    anticipation=0.05,
    anticipation_first=0.3,
    chunking=0.05,
    spreading=0.05,
    rehearsal=0.1,
    recency=0,
    reminding=0.05,
    grouping=0,
    repeat_salience=0,
)


@dataclass(frozen=True)
class Method:
    """How data are analysed."""

    inference: Inference = field(default_factory=Inference)
    #: The Hebbian and TD models whose predictions are shown, and where their fits start.
    parameters: Parameters = field(default_factory=Parameters)
    #: The parameters that every fit holds at those values.
    fixed: frozenset[str] = frozenset()
    #: A user's models, which are fitted and shown too. They have no part in the verdict.
    own: Mapping[str, Model] = field(default_factory=dict)
    trials: Callable[[Recalls], Trials] = as_trials

    def model(self, rule: str) -> Model:
        """The power rule is used unless another is asked for, as others can invent TD learning."""
        choice = self.parameters.choice if "choice" in self.fixed else "power"
        return ContextModel(rule, self.parameters.replace(choice=choice), self.fixed)

    @property
    def held(self) -> dict[str, float]:
        """What the verdict's model holds fixed. It must estimate TD's terms to test them."""
        names = [name for name in SeparateTerms(START).parameters if name not in TERMS]
        return {name: getattr(self.parameters, name) for name in names if name in self.fixed}


class Evidence:
    """`like` is the evidence from much the same data, whose fits these start from."""

    def __init__(self, recalls: Recalls, method: Method, like: "Evidence | None" = None) -> None:
        self.recalls, self.method, self.config, self._like = recalls, method, method.inference, like
        self.trials: Trials = like.trials_of(recalls) if like else method.trials(recalls)
        self.chances = chances(recalls)
        self.contrast = Contrast.of(self.chances, I_B)

    def trials_of(self, recalls: Recalls) -> Trials:
        """Other lists of the same table share its words' cosines, which can take 400 MB."""
        if recalls.words is not self.recalls.words or self.trials.similarity is None:
            return self.method.trials(recalls)
        own, wordless = self.trials, self.method.trials(replace(recalls, words=recalls.words[:0]))
        return replace(
            wordless, words=recalls.items, vocabulary=own.vocabulary, similarity=own.similarity
        )

    @cached_property
    def full(self) -> PooledFit:
        """TD's two terms, with every mechanism free. The verdict rests on this fit."""
        if self._like:
            return PooledFit.of(self.trials, self._like.full.model, warm=True)
        held = self.method.held
        return PooledFit.of(self.trials, SeparateTerms(START.replace(**held), held))

    @cached_property
    def with_unlearning(self) -> PooledFit:
        held = self.method.held
        model = SeparateTerms(START.adding("unlearning", unlearning=0.05, **held), held)
        start = for_timings(model, self.trials).at(self.full.model.values)
        return PooledFit.of(self.trials, start, warm=True)

    @cached_property
    def rival(self) -> PooledFit:
        """The best account without TD."""
        without = self.full.model.at(dict.fromkeys(TERMS, 0), hold=[*TERMS, "end_update"])
        return PooledFit.of(self.trials, without, warm=True)

    @cached_property
    def context_gain(self) -> float:
        """The gain in log-likelihood over the best account in which nothing that was learned at
        study guides recall. In a large study, a sample of the lists must show it.
        """
        model, trials = self.full.model, sampled(self.trials)
        idle = [n for n in model.parameters if n in TERMS or USES[plain_name(n)].changes & STUDY]
        unguided = model.at({"sensitivity": 0}, hold=["sensitivity", *idle])
        without = fit(trials, unguided, starts=1, tolerance=1, warm=True)
        return float(model.log_likelihood(trials).sum()) - without.log_likelihood

    @cached_property
    def hebbian(self) -> PooledFit:
        if self._like:
            return PooledFit.of(self.trials, self._like.hebbian.model, warm=True)
        return PooledFit.of(self.trials, self.method.model("hebbian"))

    @cached_property
    def td(self) -> PooledFit:
        """It starts a little way from the Hebbian fit, where it cannot diverge or be much worse."""
        model = for_timings(self.method.model("td"), self.trials)
        start = self.hebbian.model.values | ({} if "alpha" in model.fixed else {"alpha": 0.01})
        return PooledFit.of(self.trials, model.at(start), warm=True)

    @cached_property
    def excess(self) -> Estimate:
        """How much more often I→B was made than the Hebbian model predicts."""
        return self.contrast.excess(self.hebbian)

    @cached_property
    def questions(self) -> list[fit_checks.Question]:
        return fit_checks.questions(self.recalls, self.chances)

    def misfits(self, found: PooledFit) -> list[str]:
        checks = fit_checks.check(found.model, self.trials, self.questions)
        return [check.label for check in checks if not check.ok]
