"""Sentences that say how a run was scored, for methods.tex, captions and the terminal."""

from collections.abc import Sequence

from icdbench.evaluation.bootstrap import FEW_PATIENTS
from icdbench.evaluation.catalogue import MACRO_METRICS, METRICS
from icdbench.registry import FLOOR
from icdbench.report.headline import full_code_metrics, is_full_code
from icdbench.report.lookup import is_pooled, seeded
from icdbench.report.published.values import paper
from icdbench.report.wording import listed, resampled, scored_rows, sentences
from icdbench.runs.records import CV, OUTSIDE, Cell
from icdbench.runs.run import Run
from icdbench.stats.compare import against_best
from icdbench.stats.comparison import name_of_test
from icdbench.stats.macro import macro_labels
from icdbench.stats.resampling import resampling_of


def scoring_rules(run: Run) -> list[str]:
    """What methods.tex says of a `run`'s labels, thresholds and ties."""
    full_code = is_full_code(run)
    metrics = full_code_metrics(run) if full_code else MACRO_METRICS
    rules = [
        _period(run),
        _label_rules(run) if full_code or _changes_labels(run) else "",
        coverage_note(run, metrics),
        macro_f1_note(metrics),
        _pooling(run),
        _thresholds(run),
        _ranking_rules(run) if full_code else "",
    ]
    return [rule for rule in rules if rule]


def seed_rules(run: Run) -> str:
    """What methods.tex says of the seeds of a `run`'s models; empty if it is the splits' alone."""
    suite, several = run.suite, seeded(run, run.models)
    first, last = suite.model_seeds[0], suite.model_seeds[-1]
    added = [cell for cell in several if cell.embedding == OUTSIDE]
    fitted = f"Models were fitted with seed {first}." if first != suite.seed else ""
    if len(several) > len(added):
        fitted = (
            f"Each model that a seed changes was fitted with {suite.seeds} seeds ({first} to "
            f"{last}) on the same splits, and any other once."
        )
    searched = any(run.records[cell].chosen for cell in several)
    return sentences(
        fitted,
        "Searches used the first seed, and their choice held for the others." if searched else "",
        f"The scores of {listed([run.title(cell) for cell in added])} are of "
        f"{_seed_counts(run, added)} seeds."
        if added
        else "",
        "Values are means of the seeds' own metrics, and standard deviations are over the seeds. "
        "Single labels' curves and calibration are of the first seed."
        if several
        else "",
    )


def interval_rules(run: Run) -> str:
    """What methods.tex says of how a `run`'s intervals were made."""
    drawn, folds = resampling_of(run), run.headline_split == CV
    within = ", drawn within each fold for a mean over folds" if folds else ""
    scaled = " (for CAML macro F1, scaling them)" if is_full_code(run) else ""
    return sentences(
        f"Each 95% interval comes from {run.suite.stats.draws:,} bootstrap resamples of "
        f"{resampled(run)}{within}, the same for all models.",
        f"It is the percentile interval, centred by shifting the resamples{scaled} so that their "
        "mean is the reported value, and cut to the metric's range.",
        "As many labels have only one or two patients, macro values were resampled by taking each "
        "patient twice or not at all."
        if drawn.halves
        else "",
        "Resamples of micro AUROC and AUPRC were computed to first order."
        if drawn.first_order
        else "",
        f"Where a label has under {FEW_PATIENTS} patients in some fold, its intervals and the "
        "macro ones were widened by any variance between folds that the resamples do not show."
        if drawn.widened
        else "",
        "For a model with several seeds, the interval was widened by the variance between seeds "
        "that the resamples do not show, with Student's t. Otherwise it is conditional on the fit."
        if seeded(run, run.models)
        else "Intervals are conditional on the fitted models.",
    )


def leader_test(run: Run) -> str:
    """The test by which a `run`'s models were compared with the best; empty if there was none."""
    comparisons = against_best(run).comparisons.values()
    return name_of_test(comparisons) if comparisons else ""


def pair_test(run: Run) -> str:
    """The test of the pairs that a `run`'s suite states in advance; empty if it states none."""
    if not (run.suite.planned or run.suite.claims or run.suite.draws_on("ablation")):
        return ""
    over_folds = run.headline_split == CV
    test = "the same test" if over_folds or seeded(run, run.models) else "a paired bootstrap"
    if not (over_folds and run.suite.claims) or is_pooled(run, run.suite.stats.metric):
        return test
    others = f" (claims) or {test}" if run.suite.planned or run.suite.draws_on("ablation") else ""
    return f"the corrected resampled t-test{others}"


def seeds_note(run: Run, cells: Sequence[Cell]) -> str:
    """What ± means in a table of a `run`'s `cells`; empty if none has several seeds."""
    several = seeded(run, cells)
    if not several:
        return ""
    once = "; a value without ± is of one fit" if len(set(several)) < len(set(cells)) else ""
    return f"Mean ± standard deviation over {_seed_counts(run, several)} seeds{once}."


def _seed_counts(run: Run, cells: Sequence[Cell]) -> str:
    counts = sorted({len(run.records[cell].seeds) for cell in cells})
    return str(counts[0]) if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"


def coverage_note(run: Run, metrics: Sequence[str]) -> str:
    """How many of the `run`'s labels each macro value among `metrics` covers."""
    titles: dict[str, list[str]] = {}
    for metric in metrics:
        labels = macro_labels(run, metric)
        if labels:
            titles.setdefault(labels.phrase, []).append(METRICS[metric].title)
    parts = []
    for phrase, named in titles.items():
        parts.append(f"{listed(named)} {'covers' if len(named) == 1 else 'cover'} {phrase}")
    text = "; ".join(parts)
    return f"{text[0].upper()}{text[1:]}." if text else ""


def macro_f1_note(metrics: Sequence[str]) -> str:
    """Tells the two macro F1 values apart, where `metrics` has CAML's."""
    if "f1_macro_caml" not in metrics:
        return ""
    return (
        "Macro F1 is the mean F1 of the labels that have a scored positive; CAML macro F1 is the "
        "harmonic mean of macro precision and macro recall, with 0 for an empty ratio."
    )


def threshold_summary(run: Run) -> str:
    """A short account of the `run`'s thresholds, for a caption."""
    if any(run.records[cell].thresholds for cell in run.models):
        return "This run's thresholds were set on rows that are not scored."
    return "This run's models make their own decisions."


def copies_note(run: Run) -> str:
    """What the `run` did about notes that stand under several patients."""
    counts = run.whole.summary.get("facts", {}).get("counts", {})
    if not counts.get("patients_grouped_for_sharing_notes") and not is_full_code(run):
        return ""
    # Without the counts, which may be too small to share.
    return sentences(
        "Any patients with a note in common (ignoring case, punctuation and spacing, and leaving "
        "aside stock notes) were treated as one group in drawn splits and in resamples.",
        "Where the source's own splits divided such a group, its training documents were left out."
        if counts.get("documents_left_out_as_copies_of_held_out_ones")
        else "",
    )


def _period(run: Run) -> str:
    settings = run.suite.evaluation
    if settings.test_from is None:
        return ""
    returning = {
        "test-only": "kept only the later ones, so were never trained on",
        "train-only": "kept only the earlier ones, so were never tested on",
        "both": "kept them all, so are on both sides of the split",
    }
    return (
        f"The test set is the documents whose last note is from {settings.test_from} or later. "
        f"Patients with documents in both periods {returning[settings.returning]}."
    )


def _pooling(run: Run) -> str:
    if not is_pooled(run, "auroc_macro"):
        return ""
    return (
        "A label's pooled AUROC counts only the pairs of a positive and a negative document that "
        "lie in one fold."
    )


def _changes_labels(run: Run) -> bool:
    settings = run.suite.evaluation
    return settings.scored_labels == "present" or settings.unseen_labels == "missed"


def _label_rules(run: Run) -> str:
    settings = run.suite.evaluation
    scored = "Every label was scored, whether or not it occurs in the scored documents."
    if settings.scored_labels == "present":
        scored = (
            "Only labels that occur in the scored documents were scored; the others were removed "
            "before ranking, and their false positives do not count."
        )
    unseen = "Labels with no training document were scored like any other."
    if settings.unseen_labels == "missed":
        unseen = (
            "Labels with no training document were never ranked or predicted, so count as misses."
        )
        if run.suite.labels.with_named:
            unseen += (
                " Official codes whose titles match a note are the exception: those were labels, "
                "and were scored like any other, whether or not a document has them."
            )
    return f"{scored} {unseen}"


def _ranking_rules(run: Run) -> str:
    return sentences(
        "P@k, R-precision and MAP are means over documents. Where scores tie, each is the mean "
        "over every order of the tied labels.",
        "R-precision and MAP leave out documents that have no label."
        if run.main_results("undefined_map")["value"].any()
        else "",
    )


def _thresholds(run: Run) -> str:
    if run.suite.evaluation.thresholds == "own":
        return "" if paper(run) else "Each model made its own decisions; no threshold was tuned."
    tuned = [cell for cell in run.models if run.records[cell].thresholds]
    own = [run.title(c) for c in run.models if c not in tuned and c.classifier != FLOOR]
    if not tuned:
        return "Each model's own thresholds, or those given with its scores, were kept."
    return sentences(
        "A label was predicted where its score exceeded a threshold, one for all labels, chosen "
        f"for each model to maximise micro F1 on {_tuning_rows(run)}.",
        "The transfer data took the threshold tuned on the source's held-out rows."
        if run.manifest.transfer
        else "",
        f"For {listed(own)}, the model's own thresholds, or those given with its scores, were kept."
        if own
        else "",
    )


def _tuning_rows(run: Run) -> str:
    if run.headline_split == CV:
        has_test = "test" in run.summary["cohorts"][run.cohorts[-1]]["splits"]
        return "the other folds" + (" (for the test set, on all folds)" if has_test else "")
    if run.headline_split == "test":
        refit = run.suite.evaluation.refit
        return "the validation set" + (", as scored by a fit without it" if refit else "")
    rows = "a fifth of the training patients, held out from a separate fit"
    halved = [
        run.title(cell)
        for cell in run.models
        if run.records[cell].thresholds and "validation" not in run.records[cell].thresholds
    ]
    if halved:
        rows += f" (for {listed(halved)}, on the other half of {scored_rows(run)}'s patients)"
    return rows
