"""Importing one module only if the program imports another."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any


def import_along_with(leader: str, follower: str) -> None:
    """Import `follower` once the package `leader` has loaded, which may have happened already."""

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            super().exec_module(module)
            import_module(follower)

    class Finder:
        def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
            spec = PathFinder.find_spec(name) if name == leader else None
            if spec is None or not isinstance(spec.loader, SourceFileLoader):
                return None
            spec.loader = Loader(spec.loader.name, spec.loader.path)
            return spec

    if leader in sys.modules:
        import_module(follower)
    else:
        sys.meta_path.insert(0, Finder())
