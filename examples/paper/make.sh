#!/bin/sh
# Makes paper.pdf in this folder. The runs are on synthetic data: add --data PATH for your own.
set -e
cd "$(dirname "$0")"

icdbench run --suite mimic3-50 --classifier linear --classifier mlp --classifier knn \
    --seeds 5 --set synthetic.patients=1500 --out runs/mimic3
icdbench run --suite mimic4-icd10 --classifier linear --classifier mlp --classifier knn \
    --seeds 5 --out runs/mimic4

icdbench table "runs/mimic3=MIMIC-III, 50 codes" "runs/mimic4=MIMIC-IV, ICD-10" \
    --model linear=Linear --model mlp=MLP --model knn=KNN \
    --metric auroc_macro --metric f1_macro --metric f1_micro --metric p_at_5 \
    --percent --title "Three models on two data sets" --out made/results.tex
icdbench figure runs/mimic4 --plot precision-recall \
    --model linear=Linear --model mlp=MLP --model knn=KNN --out made/curves.tex
icdbench errors runs/mimic3 --model linear=Linear --metric f1_micro \
    --by length --by sex --by age --percent --width column --out made/errors.tex

pdflatex -interaction=nonstopmode -halt-on-error paper
bibtex paper
pdflatex -interaction=nonstopmode -halt-on-error paper
pdflatex -interaction=nonstopmode -halt-on-error paper
