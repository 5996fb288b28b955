"""The command line: argument parsing and printing only."""

import os
import sys
from collections.abc import Callable

import typer

from icdbench.cli import (
    audit,
    cache,
    check,
    exchange,
    exhibits,
    fetch,
    inspect,
    listing,
    predict,
    results,
    review,
    run,
    suggest,
    synth,
)
from icdbench.errors import InputError, StepError

app = typer.Typer(
    help="Predict ICD codes from clinical notes, and get a paper's tables, figures and tests.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they print local variables, and those hold notes
    context_settings={"help_option_names": ["-h", "--help"]},
)

COMMANDS: list[Callable[..., None]] = [
    run.run,
    results.report,
    inspect.inspect,
    fetch.fetch,
    synth.synth,
    results.compare,
    exhibits.table,
    exhibits.figure,
    exhibits.errors,
    exhibits.confusions,
    check.check,
    exchange.export,
    exchange.add,
    exchange.remove,
    results.verify,
    audit.audit,
    review.review,
    suggest.suggest,
    predict.predict,
    cache.cache,
]
for command in COMMANDS:
    app.command()(command)
app.command("list")(listing.list_names)


def main() -> None:
    # Parallelism is across steps, so a library's own threads would only be in the way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="icdbench")
    except InputError as error:
        _stop(str(error), 2)
    except StepError as error:
        _stop(str(error), 1)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        _stop(f"{error.strerror or error}{where}. Finished steps are kept: fix this and rerun.", 1)


def _stop(message: str, status: int) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)
