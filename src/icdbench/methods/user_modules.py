"""A user's own modules, read once and then run from those very bytes.

So the code that a key covers is the code that runs, whatever this process imported earlier and
whatever is edited while the workers are busy.
"""

import re
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from xxhash import xxh3_128_hexdigest

from icdbench.engine.fingerprints import fingerprint
from icdbench.errors import InputError
from icdbench.source_code import imported_names, is_own

_LITERAL_IMPORT = re.compile(rb"""(?:import_module|__import__)\(\s*["'](\w[\w.]*)["']""")

# Each version of a user's code is run once in a process. By key: its modules, by name.
_loaded: dict[str, dict[str, ModuleType]] = {}


@dataclass(frozen=True)
class UserModules(MetaPathFinder, Loader):
    """Some modules' source, with an importer that serves it.

    Attributes
    ----------
    sources : dict
        Each module's file and content, by its name.
    imports : frozenset of str
        What they import from icdbench and from installed libraries.
    folder : Path
        Where any other module that they load is looked for.
    """

    sources: dict[str, tuple[Path, bytes]]
    imports: frozenset[str]
    folder: Path

    @cached_property
    def key(self) -> str:
        return fingerprint({name: xxh3_128_hexdigest(s) for name, (_, s) in self.sources.items()})

    @contextmanager
    def active(self) -> Iterator[None]:
        """Let imports and pickles find these versions. Others of the same names come back after."""
        own = _loaded.setdefault(fingerprint([self.key, str(self.folder)]), {})
        if self in sys.meta_path:
            yield
            return
        if str(self.folder) not in sys.path:
            sys.path.append(str(self.folder))
        displaced = self._take_from_imported()
        sys.modules.update(own)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            own.update(self._take_from_imported())
            sys.modules.update(displaced)

    def _take_from_imported(self) -> dict[str, ModuleType]:
        """With their packages, which hold their submodules as attributes."""
        packages = {name.partition(".")[0] for name in self.sources}
        names = [name for name in list(sys.modules) if name.partition(".")[0] in packages]
        return {name: sys.modules.pop(name) for name in names}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self.sources:
            return None
        file, _ = self.sources[name]
        submodules = [str(file.parent)] if file.name == "__init__.py" else None
        return spec_from_file_location(
            name, file, loader=self, submodule_search_locations=submodules
        )

    def exec_module(self, module: ModuleType) -> None:
        file, source = self.sources[module.__name__]
        exec(compile(source, file, "exec"), vars(module))


def read_user_modules(entries: dict[str, Path], folder: Path) -> UserModules:
    """Read some modules, and every other module of the user's that they import.

    Parameters
    ----------
    entries : dict
        Each module's file, by its name.
    folder : Path
        Where their imports are looked for, besides Python's own path.
    """
    sources: dict[str, tuple[Path, bytes]] = {}
    imports: set[str] = set()
    waiting = list(entries.items())
    while waiting:
        name, file = waiting.pop()
        if name in sources:
            continue
        source = file.read_bytes()
        sources[name] = (file, source)
        package = name if file.name == "__init__.py" else name.rpartition(".")[0]
        try:
            names = imported_names(source, package)
        except SyntaxError as error:
            raise InputError(f"{file.name}, line {error.lineno}: {error.msg}.") from None
        names.update(match.decode() for match in _LITERAL_IMPORT.findall(source))
        for imported in sorted(names):
            found = user_files(imported, folder)
            waiting += found.items()
            if not found:
                imports.add(imported)
    return UserModules(sources, frozenset(imports), folder)


def user_files(name: str, folder: Path) -> dict[str, Path]:
    """The user's files that importing a dotted name runs, by module; none for a library's."""
    top = name.partition(".")[0]
    if is_library(top):
        return {}
    for root in [folder, *_roots(top)]:
        files = files_in(root, name)
        if files:
            return files
    return {}


def files_in(root: Path, name: str) -> dict[str, Path]:
    """The files under `root` of a dotted name and of the packages above it."""
    parts = name.split(".")
    files: dict[str, Path] = {}
    for depth in range(1, len(parts) + 1):
        path = root.joinpath(*parts[:depth])
        for file in (path / "__init__.py", path.with_name(f"{path.name}.py")):
            if file.is_file():
                files.setdefault(".".join(parts[:depth]), file)
    return files


def is_library(package: str) -> bool:
    """Whether a top-level package is installed code, which is imported as usual."""
    if is_own(package) or package in sys.stdlib_module_names:
        return True
    return any(_is_installed(place) for place in places_of(package))


def places_of(package: str) -> list[Path]:
    """The folders or the file that Python would import a top-level package from."""
    try:
        spec = find_spec(package)
    except ValueError:  # imported, but from no file
        return []
    if spec is None:
        return []
    places: Sequence[str | None] = spec.submodule_search_locations or [spec.origin]
    return [Path(place).resolve() for place in places if place]


def _roots(package: str) -> list[Path]:
    return [place.parent for place in places_of(package)]


@cache
def _is_installed(place: Path) -> bool:
    folders = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    if any(place.is_relative_to(Path(folder).resolve()) for folder in folders):
        return True
    # Compiled code cannot be loaded a second time, wherever it lies.
    suffix = EXTENSION_SUFFIXES[0]
    return place.name.endswith(suffix) or (
        (place / "__init__.py").exists() and any(place.rglob(f"*{suffix}"))
    )
