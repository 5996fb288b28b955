"""Describing the data, with no training."""

from typing import Any, Unpack

from icdbench.commands.arguments import Data, Options, PathLike
from icdbench.commands.session import start_session


def inspect(
    suite: PathLike, data: Data | None = None, **options: Unpack[Options]
) -> dict[str, Any]:
    """Describe the documents that `run` would use.

    Parameters
    ----------
    suite, data, **options
        As for `run`.

    Returns
    -------
    dict
        ``documents``, ``notes``, ``patients``, ``labels``, ``funnel`` and the rest of summary.json.
    """
    with start_session(suite, data, options, with_models=False) as session:
        manifest = session.manifest
        return {"dataset": manifest.dataset, "synthetic": manifest.synthetic} | session.summary
