"""Compiles the playground's Python so that it tells which variable holds which tensor."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import CodeType

FILE = "<playground>"
# A built-in that is called after each assignment, with the line and then pairs of a name and its value.
HOOK = "__tensorscope_assigned__"


def holders_in(target: ast.expr) -> Iterator[ast.expr]:
    """The names that it gives a value, or whose value it changes."""
    if isinstance(target, ast.Name):
        yield ast.Name(target.id, ast.Load())
    elif isinstance(target, ast.Tuple | ast.List):
        for element in target.elts:
            yield from holders_in(element)
    elif isinstance(target, ast.Subscript):
        yield from holders_in(target.value)


def report_of(statement: ast.stmt, targets: list[ast.expr]) -> list[ast.stmt]:
    pairs: list[ast.expr] = [
        ast.Tuple([ast.Constant(ast.unparse(holder)), holder], ast.Load())
        for target in targets
        for holder in holders_in(target)
    ]
    call = ast.Expr(ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(statement.lineno), *pairs], []))
    return [ast.copy_location(call, statement)] if pairs else []


class Reporter(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        """It does not enter expressions, which hold no statements and may nest deeply."""
        if isinstance(node, ast.Assign):
            return [node, *report_of(node, node.targets)]
        if isinstance(node, ast.AugAssign | ast.AnnAssign) and node.value is not None:
            return [node, *report_of(node, [node.target])]
        if not isinstance(node, ast.expr):
            self.generic_visit(node)
        if isinstance(node, ast.For):
            node.body[:0] = report_of(node, [node.target])
        return node


def compiled(text: str) -> CodeType:
    tree = ast.parse(text, FILE)
    Reporter().visit(tree)
    return compile(ast.fix_missing_locations(tree), FILE, "exec", dont_inherit=True)
