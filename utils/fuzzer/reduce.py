"""Shrinks a failing program by deleting statements, which never makes it invalid."""

from collections.abc import Callable

from .model import Program, Statement


def prune(statement: Statement, still_fails: Callable[[], bool]) -> None:
    body = statement.body or []
    for position in reversed(range(len(body))):
        child = body[position]
        if child.is_fixed:
            continue
        del body[position]
        if not still_fails():
            body.insert(position, child)
            prune(child, still_fails)


def reduce(program: Program, still_fails: Callable[[], bool]) -> None:
    prune(program.driver, still_fails)
    for function in reversed(program.functions):
        prune(function, still_fails)
