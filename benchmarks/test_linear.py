"""`linear` beside napkinXC, omikuji and LibMultiLabel, on the same features and one thread.

The peers need a Python of their own: see docs/linear.md.
"""

import os

import pytest
from threadpoolctl import threadpool_limits

from benchmarks.peers import label_tasks
from benchmarks.peers.label_race import PYTHON_VARIABLE, judge, problem_of, run_linear, run_peer
from benchmarks.peers.label_rankers import PEERS, best_of

pytestmark = pytest.mark.skipif(
    PYTHON_VARIABLE not in os.environ,
    reason=f"set {PYTHON_VARIABLE} to a Python that has napkinxc, omikuji and libmultilabel",
)

# Each peer's loss and C. docs/linear.md says which were tuned, by benchmarks.peers.label_race.
SETTINGS = {
    "CodiEsp-D": {
        "napkinXC one-vs-rest": ("hinge", 81),
        "napkinXC PLT": ("hinge", 81),
        "omikuji": ("hinge", 3),
        "LibMultiLabel one-vs-rest": ("hinge", 9),
        "LibMultiLabel tree": ("hinge", 9),
    },
    "hidden words": {
        "napkinXC one-vs-rest": ("logistic", 10),
        "napkinXC PLT": ("logistic", 30),
        "omikuji": ("logistic", 30),
        "LibMultiLabel one-vs-rest": ("logistic", 10),
        "LibMultiLabel tree": ("logistic", 30),
    },
    "synthetic": dict.fromkeys(PEERS, ("hinge", 1)),
}
SPEED_UP = 4
ONE_LABEL_IN = 16


def race(problem, settings):
    """Each model's result, and `linear`'s scores."""
    with threadpool_limits(1):
        run_linear(problem.with_labels(slice(8)))  # compiles
        seconds, scores = run_linear(problem)
    results = {"linear": judge(problem, seconds, best_of(scores))}
    for peer, setting in settings.items():
        results[peer] = run_peer(problem, peer, *setting)
    return results, scores


def lead(ours, theirs):
    """By how many standard errors one measure of the test rows is above another."""
    difference = ours - theirs
    return difference.mean() / difference.std(ddof=1) * len(difference) ** 0.5


def report(title, problem, results, capsys):
    ours = results["linear"]
    lines = [
        f"\n{title}: {problem.X.shape[0]:,} × {problem.X.shape[1]:,}, "
        f"{problem.Y.shape[1]:,} labels, {len(ours.p_at_5):,} rows scored\n",
        f"| {'Model':25} |   P@5 |   P@8 |    MAP | Behind, SE | CPU s | × linear |",
        "|---|--:|--:|--:|--:|--:|--:|",
    ]
    for name, result in results.items():
        if result is None:
            lines.append(f"| {name:25} | crashed |")
            continue
        behind = 0 if result is ours else lead(ours.average_precision, result.average_precision)
        lines.append(
            f"| {name:25} | {result.p_at_5.mean():.3f} | {result.p_at_8.mean():.3f} "
            f"| {result.average_precision.mean():.4f} | {behind:10.1f} "
            f"| {result.seconds:5.1f} | {result.seconds / ours.seconds:8.1f} |"
        )
    with capsys.disabled():
        print("\n".join(lines))


def hold_to_target(results):
    """No peer ranks better, and one that ranks as well is much slower. Two SEs tell them apart."""
    ours = results["linear"]
    for peer, theirs in results.items():
        if theirs is ours:
            continue
        assert theirs is not None, f"{peer} crashed"
        for measure in ("p_at_5", "p_at_8", "average_precision"):
            assert lead(getattr(ours, measure), getattr(theirs, measure)) > -2, (peer, measure)
        if lead(ours.average_precision, theirs.average_precision) < 2:
            assert theirs.seconds >= SPEED_UP * ours.seconds, peer


def test_codiesp_d(codiesp, capsys):
    problem = problem_of(label_tasks.codiesp_d(codiesp))
    results, _ = race(problem, SETTINGS["CodiEsp-D"])
    report("CodiEsp-D", problem, results, capsys)
    hold_to_target(results)


def test_hidden_words(background_cases, capsys):
    problem = problem_of(label_tasks.hidden_words(background_cases))
    results, _ = race(problem, SETTINGS["hidden words"])
    report("Hidden words", problem, results, capsys)
    hold_to_target(results)


def test_synthetic(capsys):
    """One-vs-rest peers fit a sample of the labels, and their time is scaled up to all."""
    problem = problem_of(label_tasks.synthetic(5000, 1500, 2000, 80_000, 1150))
    settings = SETTINGS["synthetic"]
    trees = {peer: settings[peer] for peer in settings if "one-vs-rest" not in peer}
    results, scores = race(problem, trees)
    report("Synthetic", problem, results, capsys)

    sample = slice(ONE_LABEL_IN // 2, None, ONE_LABEL_IN)
    part = problem.with_labels(sample)
    sampled = {"linear": judge(part, results["linear"].seconds, best_of(scores[:, sample]))}
    for peer in settings:
        if peer not in trees:
            result = run_peer(part, peer, *settings[peer])
            sampled[peer] = result and result._replace(seconds=result.seconds * ONE_LABEL_IN)
    report(f"Synthetic, one label in {ONE_LABEL_IN}, time for all", part, sampled, capsys)
    hold_to_target(results)
    hold_to_target(sampled)
