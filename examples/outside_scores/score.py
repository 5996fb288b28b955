"""Stands in for a model trained elsewhere. Usage: python score.py EXPORT_FOLDER SCORES.csv"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

export, output = map(Path, sys.argv[1:])
documents = pd.read_parquet(export / "documents.parquet").set_index("document_id")
labels = pd.read_csv(export / "labels.csv", dtype={"document_id": str}, index_col="document_id")
in_a_fold = documents["split"].str.startswith("fold-")

scores = []
for split, held_out in documents[documents["split"] != "train"].groupby("split"):
    train = documents[(documents["split"] == "train") | in_a_fold & (documents["split"] != split)]
    model = make_pipeline(TfidfVectorizer(sublinear_tf=True, min_df=2), Ridge())
    model.fit(train["text"], labels.loc[train.index])
    predicted = model.predict(held_out["text"]).clip(0, 1)
    scores.append(pd.DataFrame(predicted, held_out.index, labels.columns))
pd.concat(scores).to_csv(output)
