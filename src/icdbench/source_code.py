"""Which of icdbench's files a module depends on, so that keys can cover just those."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path, PurePosixPath

from xxhash import xxh3_128

PACKAGE = Path(__file__).parent
NAME = PACKAGE.name

# An import whose last part is computed, as of a reader, can load any module of its package.
_COMPUTED_IMPORT = re.compile(rf'import_module\(f"({NAME}\.[\w.]+)\.\{{')


def files_under(path: Path) -> list[Path]:
    """The files at or below `path`, without Python's compiled ones."""
    found = [path, *path.rglob("*")]
    return sorted(file for file in found if file.is_file() and "__pycache__" not in file.parts)


# Read once, on import. After an edit a live process goes on running the code that it loaded,
# so it must go on using that code's keys.
_FILES = {file.relative_to(PACKAGE).as_posix(): file.read_bytes() for file in files_under(PACKAGE)}


def imported_names(source: bytes, package: str) -> set[str]:
    """The full names that some source imports, also inside functions.

    ``from a import b`` gives "a.b", whether b is a module or an object.

    Parameters
    ----------
    source : bytes
    package : str
        The package that relative imports start from.
    """
    names: set[str] = set()
    for statement in _statements(ast.parse(source)):
        if isinstance(statement, ast.Import):
            names.update(alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and (package or not statement.level):
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            names.update(f"{module}.{alias.name}" for alias in statement.names)
    return names


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like ast.walk, without the many expressions, which hold no import."""
    yield node
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield from _statements(child)


def is_own(name: str) -> bool:
    """Whether a dotted name lies in icdbench."""
    return name.partition(".")[0] == NAME


def dependencies(names: Iterable[str]) -> tuple[set[str], set[str]]:
    """What the modules or objects called `names` stand on, however indirectly.

    Returns
    -------
    files : set of str
        icdbench's source and data files, by their path in the package.
    packages : set of str
        The other packages that those import.
    """
    files: set[str] = set()
    packages: set[str] = set()
    waiting, seen = list(names), set()
    while waiting:
        name = waiting.pop()
        if name in seen:
            continue
        seen.add(name)
        if is_own(name):
            own_files, imports = _direct_dependencies(name)
            files |= own_files
            waiting += imports
        else:
            packages.add(name.partition(".")[0])
    return files, packages


def digest(files: Iterable[str]) -> str:
    """A hash of the content of files that `dependencies` gave."""
    hasher = xxh3_128()
    for file in sorted(files):
        hasher.update(file.encode() + _FILES[file])
    return hasher.hexdigest()


@cache
def _direct_dependencies(name: str) -> tuple[set[str], set[str]]:
    file = _file_of(name)
    if file is None:  # an object, which stands on the module that defines it
        module, _, attribute = name.rpartition(".")
        return set(), {_lazy_exports(module).get(attribute, module)}
    folder = PurePosixPath(file).parent
    imports = imported_names(_FILES[file], ".".join([NAME, *folder.parts]))
    imports.update(_lazy_exports(name).values())
    source = _FILES[file].decode()
    for package in _COMPUTED_IMPORT.findall(source):
        imports.update(_modules_in(package))
    return {file, *_data_files(folder, source)}, imports


def _path_of(name: str) -> PurePosixPath:
    return PurePosixPath(*name.split(".")[1:])


def _file_of(module: str) -> str | None:
    path = _path_of(module)
    return next(
        (file for file in (f"{path}.py", str(path / "__init__.py")) if file in _FILES), None
    )


@cache
def _lazy_exports(package: str) -> dict[str, str]:
    """The full name behind each short one that a package's stub offers."""
    stub = _FILES.get(str(_path_of(package) / "__init__.pyi"), b"")
    return {name.rpartition(".")[2]: name for name in imported_names(stub, package)}


def _modules_in(package: str) -> list[str]:
    paths = [PurePosixPath(file) for file in _FILES if file.endswith(".py")]
    return [f"{package}.{path.stem}" for path in paths if path.parent == _path_of(package)]


def _data_files(folder: PurePosixPath, source: str) -> list[str]:
    """The data files beside a module whose name, or whose folder's name, it quotes."""
    paths = [PurePosixPath(file) for file in _FILES if not file.endswith((".py", ".pyi"))]
    beside = [path for path in paths if path.is_relative_to(folder)]
    return [str(path) for path in beside if f'"{path.relative_to(folder).parts[0]}"' in source]
