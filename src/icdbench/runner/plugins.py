"""Finding the object behind `module:object` or `file.py:object`, and the code behind it."""

import importlib
import sys
from collections.abc import Sequence
from functools import cache
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from modulefinder import ModuleFinder
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from icdbench.errors import InputError, unknown
from icdbench.runner.fingerprints import fingerprint, fingerprint_files


class Location(NamedTuple):
    target: str
    file: Path | None  # a user's file, as opposed to an importable module
    code: str  # changes when the code does; empty for ours, which every key covers


def locate(target: str, folders: Sequence[Path]) -> Location:
    module = target.rpartition(":")[0]
    if module.startswith("icdbench."):
        return Location(target, None, "")
    relative = module if module.endswith(".py") else module.replace(".", "/") + ".py"
    for folder in folders:
        if (file := folder / relative).is_file():
            return Location(target, file, _with_local_imports(file, folder))
    package = module.partition(".")[0]
    spec = find_spec(package) if package and not module.endswith(".py") else None
    if spec is None:
        raise InputError(
            f"Cannot find '{module}' for '{target}'. Install it, or put {relative} "
            "beside the suite file or in the current folder."
        )
    return Location(target, None, _installed_code(package))


def _with_local_imports(file: Path, folder: Path) -> str:
    finder = ModuleFinder([str(folder)])
    try:
        finder.run_script(str(file))
    except SyntaxError as error:
        raise InputError(f"{file.name}, line {error.lineno}: {error.msg}.") from None
    found: list[Any] = list(finder.modules.values())
    return fingerprint_files(Path(module.__file__) for module in found if module.__file__)


def _installed_code(package: str) -> str:
    module = importlib.import_module(package)
    if package == "sklearn":  # its version is in every key
        return package
    roots = [Path(root) for root in getattr(module, "__path__", [])]
    files = [file for root in roots for file in root.rglob("*.py")] or [Path(str(module.__file__))]
    releases = [version(name) for name in _distributions().get(package, [])]
    return fingerprint([releases, fingerprint_files(files)])


_distributions = cache(packages_distributions)


def load(location: Location) -> Any:
    module_name, _, name = location.target.rpartition(":")
    try:
        if location.file is None:
            module = importlib.import_module(module_name)
        else:
            module = _run_file(location.file, location.code)
    except Exception as error:
        raise InputError(f"Importing '{module_name}' failed: {error!r}.") from None
    try:
        return attrgetter(name)(module)
    except AttributeError:
        public = (key for key in vars(module) if not key.startswith("_"))
        raise unknown(f"object in {module_name}", name, public) from None


@cache
def _run_file(file: Path, code: str) -> ModuleType:
    """Each version of a file is its own module, so an edit takes effect in a live session."""
    module = ModuleType(f"icdbench_plugin_{code}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
