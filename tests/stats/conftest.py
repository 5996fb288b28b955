import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from icdbench.evaluation.answer_key import AnswerKey
from icdbench.runs.folder import CellResult, claim, write_run
from icdbench.runs.records import Cell, CellRecord, DataRecord, Manifest, Scores
from icdbench.runs.run import Run
from icdbench.runs.score_files import file_names
from icdbench.suites.schema import Suite

DOCUMENTS = 600
LABELS = ["I21", "I25", "I50", "absent"]


@pytest.fixture
def make_run(tmp_path_factory):
    """A run folder of simulated models: {"cohort/aggregation/embedding/classifier": skill}.

    A skill of None fails, and a name repeats that earlier cell. cohort1 scores half the rows.
    `rare` adds that many labels, each of about three patients. `rules` are evaluation settings.
    A list of skills gives a seed for each.
    """

    def make(skills, design="holdout", notes=2, synthetic=False, rare=0, rules=None, **suite):
        folder = tmp_path_factory.mktemp("run")
        rng = np.random.default_rng(0)
        groups = np.arange(DOCUMENTS) // notes
        labels = LABELS + [f"rare{number}" for number in range(rare)]
        prevalence = [0.2, 0.3, 0.4, 0] + [0.01] * rare
        truth = (rng.random((DOCUMENTS, len(labels))) < prevalence)[groups]
        common = rng.normal(size=truth.shape)
        everything = rng.permutation(DOCUMENTS)
        folds = {f"fold-{k + 1}": everything[groups[everything] % 10 == k] for k in range(10)}
        splits = folds if design == "cv" else {"test": everything}

        only_present = rules == {"scored_labels": "present"}
        answer_key = AnswerKey(truth, groups, labels, False, only_present)
        entries, outputs = [], {}
        for name, skill in skills.items():
            cell = Cell(*name.split("/"))
            if skill is None:
                entries.append(CellResult(CellRecord(cell=cell, error="failed")))
                continue
            key = (skill if isinstance(skill, str) else name).replace("/", "_")
            if key not in outputs:
                outputs[key] = [
                    each * truth + common + 0.5 * rng.normal(size=truth.shape)
                    for each in np.atleast_1d(skill)
                ]
            fits = {seed: {} for seed in range(len(outputs[key]))}
            for split, rows in splits.items():
                rows = rows[rows < DOCUMENTS / 2] if cell.cohort == "cohort1" else rows
                for seed, output in enumerate(outputs[key]):
                    fits[seed][split] = Scores(rows, output[rows], output[rows] > 0.5)
            outcome = answer_key.outcome_over_seeds(fits.items(), 0, 0)
            record = CellRecord(cell=cell, titles=cell._asdict(), **file_names(key, fits))
            entries.append(CellResult.of(record, fits, outcome))

        manifest = Manifest(
            identity="",
            suite=Suite(
                name="s",
                dataset="d",
                embeddings=["e"],
                classifiers=["c"],
                evaluation={"design": design} | (rules or {}),
                **{"stats": {"draws": 200}} | suite,
            ),
            data=DataRecord(
                **dict.fromkeys(["dataset", "title", "citation", "version", "layout"], "d"),
                public=True,
                synthetic=synthetic,
                files={},
            ),
            packages={},
        )
        cohorts = sorted({entry.record.cell.cohort for entry in entries})
        summary = {
            "labels": dict.fromkeys(labels),
            "cohorts": {c: {"splits": dict.fromkeys(splits)} for c in cohorts},
        }
        claim(folder, manifest)
        documents = pd.DataFrame({"document_id": np.arange(DOCUMENTS), "group_number": groups})
        documents = documents.assign(**{f"split_{cohort}": "" for cohort in cohorts})
        write_run(folder, manifest, entries, documents, sparse.csr_array(truth), summary, {})
        return Run(folder)

    return make
