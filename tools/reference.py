"""Write the pages that list every field and signature, from the source."""

import ast
import inspect
import sys
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import ModuleType

import pi_extkit
from pi_extkit import testing
from pi_extkit.api.hooks import Hook
from pi_extkit.host.base import Value

NOTE = "This page is made from the source by `nox -s generate`."
PAGES = {
    Path("docs/api.md"): (
        "# API\n\nEvery name that `pi_extkit` exports, with its fields and signatures. "
        f"The [reference](reference.md)\nexplains how they fit together. {NOTE}",
        pi_extkit,
        [Hook],
    ),
    Path("docs/test-kit.md"): (
        "# Test kit\n\nEvery name that `pi_extkit.testing` exports. "
        f"[The tutorial](writing-an-extension.md) shows them in use.\n{NOTE}",
        testing,
        [],
    ),
}


@cache
def tree(module: str) -> ast.Module:
    return ast.parse(inspect.getsource(sys.modules[module]))


def described(body: list[ast.stmt]) -> Iterator[tuple[ast.stmt, str]]:
    """Yield each statement with the string that follows it, which describes an attribute."""
    for node, after in pairwise([*body, None]):
        match after:
            case ast.Expr(ast.Constant(str(text))):
                yield node, inspect.cleandoc(text)
            case _:
                yield node, ""


def members(body: list[ast.stmt], *, inner: bool = False) -> Iterator[tuple[str, str, str]]:
    """Yield the name, the signature and the description of each member of a class."""
    for node, text in described(body):
        match node:
            case ast.FunctionDef() if not inner:
                yield from function(node)
            case ast.AnnAssign(target=target) | ast.Assign(targets=[target]):
                name = ast.unparse(target)
                if inner and not name.startswith("self."):
                    continue
                # What a constructor assigns is no default, so only its type is shown.
                shown = ast.unparse(node).partition(" = ")[0] if inner else ast.unparse(node)
                yield name.removeprefix("self."), shown.removeprefix("self."), text


def function(node: ast.FunctionDef) -> Iterator[tuple[str, str, str]]:
    decorators = " ".join(map(ast.unparse, node.decorator_list))
    parameters = ast.unparse(node.args).removeprefix("self").removeprefix("cls").lstrip(", ")
    returns, text = ast.unparse(node.returns), ast.get_docstring(node) or ""
    if "property" in decorators:
        yield node.name, f"{node.name}: {returns}", text
    elif node.name == "__init__":
        yield "constructor", f"({parameters})", text
    elif "setter" not in decorators and "overload" not in decorators:
        yield node.name, f"{node.name}({parameters}) -> {returns}", text
    # These set up attributes. Those of a constructor count only if the source describes them.
    if node.name in ("__init__", "_prepare"):
        attributes = members(node.body, inner=True)
        yield from (one for one in attributes if one[2] or node.name == "_prepare")


def of_class(kind: type, listed: set[type]) -> Iterator[str]:
    """Describe a class, with what it inherits from those of ours that have no section."""
    found: dict[str, tuple[str, str]] = {}
    bases = [base for base in kind.__mro__[1:] if base in listed or base is pi_extkit.Host]
    covered = {Value, *(above for base in bases for above in base.__mro__)}
    ours = [one for one in kind.__mro__ if one.__module__.startswith("pi_extkit")]
    for one in reversed([one for one in ours if one not in covered]):
        (node,) = (n for n in tree(one.__module__).body if getattr(n, "name", "") == one.__name__)
        for name, signature, text in members(node.body):
            found[name] = signature, text or found.get(name, ("", ""))[1]
    yield inspect.cleandoc(kind.__doc__ or "")
    if bases:
        name, page = bases[0].__name__, "" if bases[0] in listed else "api.md"
        yield f"It also has all that [`{name}`]({page}#{name.lower()}) has."
    lines = [
        f"- `{kind.__name__ * (name == 'constructor')}{signature}` {' '.join(text.split())}".strip()
        for name, (signature, text) in found.items()
        if not name.startswith("_") and name not in ("op", "model_config")
    ]
    yield "\n".join(lines)


def of_alias(name: str) -> Iterator[str]:
    ours = (one for one in sys.modules if one.startswith(("pi_extkit.api", "pi_extkit.host")))
    for module in sorted(ours):
        for defined, signature, text in members(tree(module).body):
            if defined == name:
                yield from (f"`{signature}`", text)


def page(heading: str, package: ModuleType, more: list[type]) -> str:
    exported = {name: getattr(package, name) for name in package.__all__}
    exported |= {kind.__name__: kind for kind in more}
    classes = {one for one in exported.values() if isinstance(one, type)}
    parts = [heading]
    for name, value in sorted(exported.items()):
        described = of_class(value, classes) if isinstance(value, type) else of_alias(name)
        parts += [f"## {name}", *described]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    for file, arguments in PAGES.items():
        file.write_text(page(*arguments), encoding="utf-8")
