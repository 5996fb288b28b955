"""Estimators that are given as Python objects, as in a notebook."""

import dis
import io
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
from xxhash import xxh3_128_hexdigest

from icdbench.engine.fingerprints import fingerprint, fingerprint_code
from icdbench.errors import InputError
from icdbench.methods.user_modules import is_library, places_of

# Attributes of classes and modules that say where they were defined, or that Python manages.
_INCIDENTAL = {
    *("__dict__", "__weakref__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl"),
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"),
    *("__annotations__", "__warningregistry__"),
}


@dataclass(frozen=True)
class Pickled:
    """An object, with the user's own classes and functions as this process has them.

    A worker runs those, and not what their files may say by now.
    """

    content: bytes
    definition: str
    key: str

    def active(self) -> AbstractContextManager[None]:
        return nullcontext()

    def load(self) -> Any:
        return pickle.loads(self.content)


def capture(source: Any) -> Pickled:
    """Freeze an estimator, a class or a function that returns an estimator."""
    buffer, content = io.BytesIO(), io.BytesIO()
    describer = _Describer(buffer)
    try:
        describer.dump(source)
        with _by_value(describer.user_modules):
            _Copier(content, protocol=5).dump(source)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise InputError(
            f"It cannot be sent to a worker: {error}. Open files and connections in fit(), not in "
            "__init__ or in a global variable that its methods use."
        ) from None
    definition = xxh3_128_hexdigest(buffer.getvalue())
    code = fingerprint_code(*sorted(describer.imports))
    return Pickled(content.getvalue(), definition, fingerprint([definition, code]))


@contextmanager
def _by_value(names: set[str]) -> Iterator[None]:
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in names - registered if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


class _Copier(cloudpickle.Pickler):
    """Leaves out the id by which cloudpickle recognises a class that it has pickled.

    With the id, loading would write frozen copies of the methods over the user's own class, and
    later edits of the global variables that they use would go unnoticed.
    """

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        if not isinstance(value, type) or reduced is NotImplemented:
            return reduced
        is_id = re.compile("[0-9a-f]{32}").fullmatch
        arguments = [None if isinstance(a, str) and is_id(a) else a for a in reduced[1]]
        return (reduced[0], tuple(arguments), *reduced[2:])


class _Describer(cloudpickle.Pickler):
    """Writes what an object does, and nothing that differs from one session to the next.

    A plain pickle names a class without its code, and cloudpickle adds random ids.
    """

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        self.user_modules: set[str] = set()
        self.imports: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, cached_property):
            return _described(value.func)
        if isinstance(value, CodeType):
            arguments = (value.co_varnames, value.co_argcount, value.co_kwonlyargcount)
            return _described(value.co_code, value.co_consts, value.co_names, arguments)
        if type(value) in (set, frozenset) and all(isinstance(item, str) for item in value):
            return _described(sorted(value))
        if isinstance(value, ModuleType | FunctionType | type):
            module = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
            if _is_users(module):
                self.user_modules.add(module)
                return _described(self._content(value))
            self.imports.add(module)
        return super().reducer_override(value)

    def _content(self, value: ModuleType | FunctionType | type) -> Any:
        if not isinstance(value, FunctionType):
            members = {name: item for name, item in vars(value).items() if name not in _INCIDENTAL}
            return sorted(members.items()), getattr(value, "__bases__", None)
        used = {}
        for instruction in _instructions(value.__code__):
            name = instruction.argval
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in value.__globals__:
                used[name] = value.__globals__[name]
            elif instruction.opname == "IMPORT_NAME" and name and places_of(name.partition(".")[0]):
                used[f"import {name}"] = import_module(name)
        return value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, used


def _described(*content: Any) -> tuple[Any, ...]:
    # Given as state, which pickle writes after it has noted the object, so that cycles end.
    return tuple, (), content


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_users(module: str) -> bool:
    return module in ("", "__main__") or not is_library(module.partition(".")[0])
