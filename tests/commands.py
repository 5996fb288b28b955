"""Running the command line from tests."""

import os
import subprocess
import sys

# A run of a few seconds on the built-in data.
TINY = {
    "synthetic.patients": 90,
    "synthetic.notes": 270,
    "synthetic.words": 40,
    "evaluation.folds": 3,
    "stats.draws": 100,
}


def as_flags(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def command(*arguments):
    return [sys.executable, "-m", "icdbench", *map(str, arguments)]


def icdbench(*arguments, status=0, cwd=None, **environment):
    done = subprocess.run(
        command(*arguments), capture_output=True, text=True, cwd=cwd, env=os.environ | environment
    )
    assert done.returncode == status, done.stderr
    assert "Traceback (" not in done.stderr
    return done


def shareable_bytes(folder):
    names = ("results.csv", "intervals.csv", "summary.json", "manifest.json")
    return {name: (folder / name).read_bytes() for name in names}


def steps_of(classifier):
    """The steps that one more classifier on term weights needs."""
    model = f"term-weighting + {classifier}"
    return {f"fit: {model}", f"score: {model}", "metrics and intervals"}
