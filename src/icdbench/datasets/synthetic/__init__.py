"""Made-up notes and codes in the layouts of the real data sets. No patient is real."""

from icdbench.datasets.synthetic.folder import write_synthetic

__all__ = ["write_synthetic"]
