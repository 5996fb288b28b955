"""Builds the steps that learn a site's stock lines, and what its flags are worth."""

from icdbench.engine.step import Cost, Step
from icdbench.evaluation.splits import Partition
from icdbench.pipeline import explaining
from icdbench.pipeline.feature_plan import PlanInputs
from icdbench.pipeline.plan import Plan
from icdbench.pipeline.suite_methods import Model


def plan_boilerplate(inputs: PlanInputs) -> Step:
    """The digests of the stock lines of a run's own notes."""
    return Step(
        "find headers and signatures",
        explaining.find_boilerplate,
        Cost(1),
        note_set=inputs.note_sets[0],
        task=inputs.task_step,
    )


def plan_flag_weights(plan: Plan, model: Model, partition: Partition) -> Step:
    """The weight of each flag, from the training rows of a `model`'s fit to a `partition`."""
    return Step(
        "weigh flags",
        explaining.weigh_flags,
        Cost(500 * explaining.SECONDS_PER_QUOTE),
        fit=plan.fit(model, partition),
        task=plan.inputs.task_step,
        features=plan.features(model, partition),
        boilerplate=plan_boilerplate(plan.inputs),
        seed=plan.seed_of(plan.classifier(model), partition.name),
    )
