#!/usr/bin/env python3
"""Fails if Rust modules import each other, or if a module lies beside a crate's lib.rs.

An import through a re-export counts for the file that defines the item. Sibling directories are compared as wholes.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ModulePath = tuple[str, ...]
USE_DECLARATION = re.compile(r"^(pub(?:\(.*?\))? )?use ([^;]+);", re.MULTILINE)


def expand_use_tree(tree: str) -> Iterator[ModulePath]:
    while "{" in tree:
        tree = re.sub(
            r"((?:\w+::)*)\{([^{}]*)\}",
            lambda group: ",".join(group[1] + name.strip() for name in group[2].split(",") if name.strip()),
            tree,
        )
    for path in tree.split(","):
        yield tuple(part for part in path.split(" as ")[0].strip().split("::") if part != "self")


def read_modules(source_directory: Path) -> dict[ModulePath, str]:
    """Each module's code, without its comments and unit tests."""
    modules = {}
    for path in source_directory.rglob("*.rs"):
        parts = path.relative_to(source_directory).with_suffix("").parts
        code = re.sub(r"//.*", "", path.read_text().split("#[cfg(test)]\nmod tests")[0])
        modules[parts[:-1] if parts[-1] in ("mod", "lib") else parts] = code
    return modules


def resolve_path(modules: dict[ModulePath, str], module: ModulePath, path: ModulePath) -> ModulePath | None:
    """The module that defines `path`, as `module` names it. None for another crate's item."""
    if path[0] not in ("crate", "super") and (*module, path[0]) not in modules:
        return None
    for name in path:
        if name in ("crate", "super"):
            module = module[:-1] if name == "super" else ()
        elif (*module, name) in modules:
            module = (*module, name)
        else:
            imports = (path for _, tree in USE_DECLARATION.findall(modules[module]) for path in expand_use_tree(tree))
            source = next((path for path in imports if path[-1] == name), None)
            return resolve_path(modules, module, source) if source else module
    return module


def find_cycles(source_directory: Path) -> Iterator[str]:
    modules, graph = read_modules(source_directory), defaultdict(set)
    for module, code in modules.items():
        trees = [tree for visibility, tree in USE_DECLARATION.findall(code) if not visibility]
        trees += re.findall(r"\b(?:crate|super)(?:::\w+)+", re.sub(r"pub\(.*?\)", "", USE_DECLARATION.sub("", code)))
        for path in (path for tree in trees for path in expand_use_tree(tree)):
            target = resolve_path(modules, module, path)
            if target is not None and target != module:
                depth = next(
                    (index + 1 for index, (a, b) in enumerate(zip(module, target, strict=False)) if a != b), None
                )
                graph[module].add(target)
                graph[(*module[:depth], "*")].update([(*target[:depth], "*")] if depth else [])
    while True:
        try:
            return TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1]
            yield " <- ".join("::".join(module) for module in cycle)
            graph[cycle[1]].discard(cycle[0])


def main() -> None:
    errors = []
    for directory in [ROOT / "src", ROOT / "python/src", *ROOT.glob("crates/*/src")]:
        errors += [f"{directory.relative_to(ROOT)}: import cycle: {cycle}" for cycle in find_cycles(directory)]
    loose_files = {*ROOT.glob("src/*.rs"), *ROOT.glob("crates/core/src/*.rs")}
    errors += [
        f"{path.relative_to(ROOT)}: module beside lib.rs" for path in loose_files if path.stem not in ("lib", "main")
    ]
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()
