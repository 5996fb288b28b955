"""Following the advice in an error, as a user would."""

import re
import shlex
from pathlib import Path

import pytest

from icdbench.errors import InputError
from icdbench.suites.layers import nest, parse_assignments

CASES = Path(__file__).with_name("cases")


def advised(read, message):
    """The ``data`` settings of each --set in the error that `read` must raise."""
    with pytest.raises(InputError, match=message) as error:
        read()
    options = re.findall(r"--set ('[^']+'|data\S+)", str(error.value))
    return [nest(parse_assignments(shlex.split(each.rstrip(".,"))))["data"] for each in options]
