"""Verdicts on the claims that a suite lists."""

from dataclasses import dataclass, field
from math import isnan
from typing import Literal

from icdbench.evaluation.catalogue import ALL
from icdbench.registry import FLOOR
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.stats.comparison import Comparison, format_p
from icdbench.stats.differences import Difference
from icdbench.stats.holm import holm
from icdbench.stats.question import Answer, Question, ask, difference_of
from icdbench.suites.schema import Claim, Selector

Outcome = Literal["supported", "not distinguishable", "contradicted", "not tested"]
Pair = tuple[Cell, Cell]


@dataclass(frozen=True)
class Verdict:
    """What this run says of a claim.

    Attributes
    ----------
    evidence : str
        The grounds, or the reason why the claim was not tested.
    comparisons : list of Comparison
        One for each rival, Holm-adjusted together.
    deciding : Comparison or None
        The one least favourable to the claim.
    """

    claim: Claim
    verdict: Outcome
    evidence: str
    comparisons: list[Comparison] = field(default_factory=list)
    deciding: Comparison | None = None

    @property
    def caveat(self) -> str:
        """Why the verdict does not bear on the paper, or ""."""
        reason = self.deciding.caveat if self.deciding else ""
        return reason and f"{reason}: this says nothing of the paper."


class _NotTested(Exception):
    """The run lacks what a claim is about."""


def judge(run: Run) -> list[Verdict]:
    """Test each claim of the run's suite.

    A claim is supported if it holds significantly against every rival in the run, contradicted if
    it fails significantly against any, and otherwise not distinguishable.
    """
    verdicts = []
    for claim in run.suite.claims:
        try:
            verdicts.append(_judge(ask(run, claim.metric, ALL, claim.split), claim))
        except _NotTested as reason:
            verdicts.append(Verdict(claim, "not tested", str(reason)))
    return verdicts


def _judge(question: Question, claim: Claim) -> Verdict:
    tested = _test(question, _pairs(question, claim))
    family = f"the claim's {len(tested)} comparisons" if len(tested) > 1 else "one comparison"
    adjusted = holm([difference.p for difference in tested.values()])
    comparisons = [
        Comparison.of(Answer(question, a), Answer(question, b), difference, p, family)
        for ((a, b), difference), p in zip(tested.items(), adjusted, strict=True)
    ]
    if claim.relation == "equivalent":
        return _judge_equivalence(claim, comparisons, list(tested.values()))
    sign = 1 if claim.relation == "better" else -1
    holds = [c for c in comparisons if c.significant and sign * c.effect_size > 0]
    fails = [c for c in comparisons if c.significant and sign * c.effect_size < 0]
    undecided = [c for c in comparisons if not c.significant]
    deciding = min(fails or undecided or holds, key=lambda c: sign * c.effect_size)
    evidence = deciding.sentence
    if len(comparisons) > 1:
        evidence = (
            f"Of {len(comparisons)} comparisons in this run, {len(holds)} significantly for the "
            f"claim and {len(fails)} against. The least favourable: {evidence}"
        )
    return Verdict(claim, _outcome(bool(fails), not undecided), evidence, comparisons, deciding)


def _judge_equivalence(
    claim: Claim, comparisons: list[Comparison], differences: list[Difference]
) -> Verdict:
    if claim.margin is None:
        raise _NotTested("A claim of equivalence needs a margin; add one to the suite.")
    within = holm([difference.p_within(claim.margin) for difference in differences])
    beyond = holm([difference.p_beyond(claim.margin) for difference in differences])
    alpha = comparisons[0].alpha
    fails = beyond.min() < alpha
    index = beyond.argmin() if fails else within.argmax()
    deciding = comparisons[index]
    test = (
        f"The difference exceeds the margin of ±{claim.margin:g} ({format_p(beyond[index])})."
        if fails
        else f"Equivalence within ±{claim.margin:g}, by two one-sided tests: "
        f"{format_p(within[index])}."
    )
    outcome = _outcome(fails, within.max() < alpha)
    return Verdict(claim, outcome, f"{test} {deciding.sentence}", comparisons, deciding)


def _outcome(any_fails: bool, all_hold: bool) -> Outcome:
    if any_fails:
        return "contradicted"
    return "supported" if all_hold else "not distinguishable"


def _pairs(question: Question, claim: Claim) -> list[Pair]:
    run = question.run
    if not question.values:
        raise _NotTested(f"The run has no {question.split} split.")
    subjects = _select(question, claim.a)
    others = [cell for cell in _select(question, claim.b) if cell not in subjects]
    if claim.b.classifier is None:
        # Beating the floor alone must not make a model "the best".
        others = [cell for cell in others if cell.classifier != FLOOR]
    if not others:
        raise _NotTested("The run has no other model to compare with.")
    own = {run.computation(cell) for cell in subjects}
    rivals = run.without_repeats(cell for cell in others if run.computation(cell) not in own)
    if not rivals:
        raise _NotTested("On this data the two are the same model, as when nothing can be merged.")
    return [(a, b) for a in run.without_repeats(subjects) for b in rivals]


def _select(question: Question, selector: Selector) -> list[Cell]:
    wanted = selector.model_dump(exclude_none=True)
    run = question.run
    matching = [cell for cell in run.records if wanted.items() <= cell._asdict().items()]
    scored = [cell for cell in matching if cell in question.values]
    if not scored:
        name = "/".join(wanted.values())
        failed = any(cell in run.failed for cell in matching)
        raise _NotTested(f"{name} failed." if failed else f"The run has no scores for {name}.")
    return scored


def _test(question: Question, pairs: list[Pair]) -> dict[Pair, Difference]:
    tested = {
        (a, b): difference_of(Answer(question, a), Answer(question, b), len(pairs))
        for a, b in pairs
    }
    defined = {pair: difference for pair, difference in tested.items() if not isnan(difference.p)}
    if not defined:
        raise _NotTested(f"Too few documents or folds have a value of {question.metric.title}.")
    return defined
