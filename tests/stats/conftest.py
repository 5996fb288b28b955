import numpy as np
import pandas as pd
import pytest

from icdbench.evaluation.metrics import score_table
from icdbench.runs.records import RESULT_COLUMNS, Cell, CellRecord, DataRecord, Manifest
from icdbench.runs.run import Run
from icdbench.suites.schema import Suite

DOCUMENTS = 600
LABELS = ["I21", "I25", "I50", "absent"]


@pytest.fixture
def make_run(tmp_path_factory):
    """A run folder of simulated models: {"cohort/aggregation/embedding/classifier": skill}.

    A skill of None fails, and a name repeats that earlier cell. cohort1 scores half the rows.
    """

    def make(skills, design="holdout", notes=2, synthetic=False, **suite):
        folder = tmp_path_factory.mktemp("run")
        (folder / "private" / "scores").mkdir(parents=True)
        rng = np.random.default_rng(0)
        groups = np.arange(DOCUMENTS) // notes
        truth = (rng.random((DOCUMENTS, 4)) < [0.2, 0.3, 0.4, 0])[groups]
        common = rng.normal(size=truth.shape)
        everything = rng.permutation(DOCUMENTS)
        folds = {f"fold-{k + 1}": everything[groups[everything] % 10 == k] for k in range(10)}
        splits = folds if design == "cv" else {"test": everything}

        records, results, outputs = [], [], {}
        for name, skill in skills.items():
            cell = Cell(*name.split("/"))
            if skill is None:
                records.append(CellRecord(cell=cell, error="failed"))
                continue
            key = (skill if isinstance(skill, str) else name).replace("/", "_")
            if key not in outputs:
                outputs[key] = skill * truth + common + 0.5 * rng.normal(size=truth.shape)
            arrays = {}
            for split, rows in splits.items():
                rows = rows[rows < DOCUMENTS / 2] if cell.cohort == "cohort1" else rows
                scores = outputs[key][rows]
                fields = {"rows": rows, "scores": scores, "predictions": scores > 0.5}
                arrays |= {f"{split}.{field}": array for field, array in fields.items()}
                for row in score_table(truth[rows], scores, scores > 0.5, LABELS, False):
                    results.append(("d", cell.cohort, "strict", *cell[1:], "", "", split, *row))
            np.savez(folder / "private" / "scores" / f"{key}.npz", **arrays)
            records.append(CellRecord(cell=cell, key=key, titles=cell._asdict()))

        manifest = Manifest(
            identity="",
            suite=Suite(
                name="s",
                dataset="d",
                embeddings=["e"],
                classifiers=["c"],
                evaluation={"design": design},
                **{"stats": {"draws": 200}} | suite,
            ),
            data=DataRecord(
                **dict.fromkeys(["dataset", "title", "citation", "version", "layout"], "d"),
                public=True,
                synthetic=synthetic,
                files={},
            ),
            packages={},
            cells=records,
        )
        cohorts = sorted({record.cell.cohort for record in records})
        summary = {"labels": dict.fromkeys(LABELS), "cohorts": dict.fromkeys(cohorts)}
        (folder / "manifest.json").write_text(manifest.model_dump_json())
        pd.Series(summary).to_json(folder / "summary.json")
        pd.DataFrame(results, columns=RESULT_COLUMNS).to_csv(folder / "results.csv", index=False)
        pd.DataFrame({"group_number": groups}).to_parquet(folder / "private" / "documents.parquet")
        np.save(folder / "private" / "truth.npy", truth)
        return Run(folder)

    return make
