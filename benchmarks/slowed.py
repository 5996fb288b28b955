"""A deliberate regression, to prove that the gate can fail. `--slowed` turns it on."""

from icdbench.similarity import kernels
from icdbench.similarity.workspace import Workspace, make_workspace

REPEATS = 8


def slow_down(monkeypatch):
    """Make each kernel do its work several times over. The answers stay right."""
    for name in ("fill_jaro", "fill_scores", "purge"):
        monkeypatch.setattr(kernels, name, _repeated(getattr(kernels, name)))


def _repeated(kernel):
    def slowed(lexicon, *arguments):
        *inputs, out = arguments
        for _ in range(REPEATS - 1):
            fresh = [make_workspace(lexicon) if isinstance(x, Workspace) else x for x in inputs]
            kernel(lexicon, *fresh, out.copy())
        kernel(lexicon, *arguments)

    return slowed
