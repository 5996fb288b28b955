"""Finding the object behind ``module:object`` or ``file.py:object``, and the code behind it."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any, Protocol

from icdbench.engine.fingerprints import fingerprint, fingerprint_code, fingerprint_files
from icdbench.errors import InputError, unknown
from icdbench.methods.user_modules import (
    UserModules,
    files_in,
    is_library,
    places_of,
    read_user_modules,
)
from icdbench.source_code import is_own


class Origin(Protocol):
    """Where an estimator comes from. It can be sent to a worker."""

    @property
    def definition(self) -> str:
        """Changes with what the user wrote."""

    @property
    def key(self) -> str:
        """Changes with that, and with the files of icdbench and the libraries that it uses."""

    def active(self) -> AbstractContextManager[None]:
        """The context in which the estimator is built, called and pickled."""

    def load(self) -> Any:
        """The class, function or estimator itself."""


@dataclass(frozen=True)
class Imported:
    """An object in a module: of a library, or of `user_modules`."""

    module: str
    name: str
    definition: str
    key: str
    user_modules: UserModules | None = None

    def active(self) -> AbstractContextManager[None]:
        return self.user_modules.active() if self.user_modules else nullcontext()

    def load(self) -> Any:
        try:
            module = import_module(self.module)
        except Exception as error:
            raise InputError(f"Importing '{self.module}' failed: {error!r}.") from None
        try:
            return attrgetter(self.name)(module)
        except AttributeError:
            public = (name for name in dir(module) if not name.startswith("_"))
            raise unknown(f"object in {self.module}", self.name, public) from None


def locate(target: str, folders: Sequence[Path]) -> Imported:
    """Find an object, and read the user's code behind it as it is now.

    Parameters
    ----------
    target : str
        ``module:object`` or ``file.py:object``.
    folders : sequence of Path
        Where to look before Python's own path.
    """
    place, _, name = target.rpartition(":")
    is_file = place.endswith(".py")
    relative = place if is_file else place.replace(".", "/") + ".py"
    for folder in folders:
        file = (folder / relative).resolve()
        if file.is_file() and is_file:
            return _in_user_modules(_name_for(file), name, {_name_for(file): file}, file.parent)
        if file.is_file() and not is_own(place):
            if is_library(place.partition(".")[0]):
                return _in_user_modules(_name_for(file), name, {_name_for(file): file}, folder)
            return _in_user_modules(place, name, files_in(folder.resolve(), place), folder)

    package = place.partition(".")[0]
    homes = places_of(package) if package and not is_file else []
    if not homes:
        raise InputError(
            f"Cannot find '{place}' for '{target}'. Install it, or put {relative} "
            "beside the suite file or in the current folder."
        )
    if not is_library(package):
        return _in_user_modules(place, name, _modules_under(homes[0]), homes[0].parent)
    code = [fingerprint_code(f"{place}.{name}"), _installed_files(package, homes)]
    return Imported(place, name, fingerprint(target), fingerprint([target, code]))


def _name_for(file: Path) -> str:
    """A module name for a file, which hides no library."""
    name = file.stem.replace(".", "_")
    return f"user_{name}" if is_library(name) else name


def _in_user_modules(module: str, name: str, entries: dict[str, Path], folder: Path) -> Imported:
    modules = read_user_modules(entries, folder.resolve())
    definition = fingerprint([module, name, modules.key])
    key = fingerprint([definition, fingerprint_code(*sorted(modules.imports))])
    return Imported(module, name, definition, key, modules)


def _modules_under(home: Path) -> dict[str, Path]:
    """All of a package, since packages often load their parts by computed names."""
    modules = {}
    for file in [home] if home.is_file() else home.rglob("*.py"):
        name = ".".join(file.relative_to(home.parent).with_suffix("").parts)
        modules[name.removesuffix(".__init__")] = file
    return modules


def _installed_files(package: str, homes: list[Path]) -> list[str]:
    """A package of one's own is often installed again under the same version."""
    if is_own(package) or package == "sklearn":
        return []
    files = [file for home in homes for file in _modules_under(home).values()]
    # After an upgrade, a live process still runs the version that it imported.
    running = getattr(sys.modules.get(package) or import_module(package), "__version__", "")
    return [fingerprint_files(files), str(running)]
