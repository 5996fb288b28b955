"""Documents to vectors: scikit-learn transformers that take strings or a tokenised corpus."""
