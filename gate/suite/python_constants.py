"""Take a string constant out of a Python file, which is parsed and never run."""

import ast
import inspect
import textwrap
import warnings
from collections.abc import Callable

from gate.errors import InputError
from gate.suite import limits
from gate.suite.problems import quoted, suggest
from gate.suite.templates import Passage

_TIDIERS: dict[str, Callable[[str], str]] = {
    "strip": str.strip,
    "lstrip": str.lstrip,
    "rstrip": str.rstrip,
    "dedent": textwrap.dedent,
    "cleandoc": inspect.cleandoc,
}


class _NotConstant(Exception):
    pass


def read_constant(code: str, file: str, name: str) -> Passage:
    """`name` is a module's constant, or `Class.NAME`."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(code)
        constants = _Constants()
        constants.read(module.body, "")
    except SyntaxError as error:
        problem = f"Not valid Python: {error.msg}."
        raise InputError(problem, file=file, line=error.lineno, mend="Mend it.") from None
    except (RecursionError, MemoryError):
        raise InputError("It is nested too deeply.", file=file, mend="Simplify it.") from None
    if name not in constants.found:
        texts = [known for known, (text, _) in constants.found.items() if text is not None]
        raise InputError(
            f"It has no constant {quoted(name)}.", file=file, mend=suggest(name, texts)
        )
    text, line = constants.found[name]
    if text is None:
        raise InputError(
            f"{quoted(name)} cannot be read without running the file.",
            file=file,
            line=line,
            mend="Make it a plain string, or gate the program itself with `target`.",
        )
    return Passage(text, file, line)


class _Constants:
    def __init__(self) -> None:
        # By name: the text, or None where only running would tell, and its line.
        self.found: dict[str, tuple[str | None, int]] = {}
        self._characters = 0

    def read(self, body: list[ast.stmt], scope: str) -> None:
        for statement in body:
            if isinstance(statement, ast.ClassDef):
                self.read(statement.body, f"{scope}{statement.name}.")
            elif isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
                for node in ast.walk(statement):
                    for name in node.names if isinstance(node, ast.Global) else ():
                        self.found[name] = (None, statement.lineno)
            else:
                self._assign(statement, scope)

    def _assign(self, statement: ast.stmt, scope: str) -> None:
        value, targets = None, []
        if isinstance(statement, ast.Assign):
            value, targets = statement.value, statement.targets
        elif isinstance(statement, ast.AnnAssign):
            value, targets = statement.value, [statement.target]
        elif isinstance(statement, ast.AugAssign):
            value = ast.BinOp(statement.target, statement.op, statement.value)
            targets = [statement.target]
        try:
            text = self._text(value, scope)
        except _NotConstant:
            text = None
        line = getattr(value, "lineno", statement.lineno)
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.found[scope + node.id] = (text if node in targets else None, line)
            elif isinstance(node, ast.alias):
                self.found[scope + (node.asname or node.name)] = (None, line)

    def _text(self, node: ast.expr | None, scope: str) -> str:
        text = self._evaluate(node, scope)
        self._characters += len(text)
        if len(text) > limits.PROMPT_BYTES or self._characters > limits.FILE_BYTES:
            raise _NotConstant
        return text

    def _evaluate(self, node: ast.expr | None, scope: str) -> str:
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name(id=name):
                known = (self.found.get(scope + name) or self.found.get(name, (None, 0)))[0]
                if known is not None:
                    return known
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return self._text(left, scope) + self._text(right, scope)
            case ast.JoinedStr(values=parts):
                return "".join(self._text(part, scope) for part in parts)
            case ast.FormattedValue(value=value, conversion=-1, format_spec=None):
                return self._text(value, scope)
            case ast.Call(func=function, args=arguments, keywords=[]):
                return self._call(function, arguments, scope)
        raise _NotConstant

    def _call(self, function: ast.expr, arguments: list[ast.expr], scope: str) -> str:
        match function, arguments:
            case ast.Attribute(value=text, attr="strip" | "lstrip" | "rstrip" as name), []:
                return _TIDIERS[name](self._text(text, scope))
            case (
                ast.Attribute(attr="dedent" | "cleandoc" as name)
                | ast.Name(id="dedent" | "cleandoc" as name),
                [text],
            ):
                return _TIDIERS[name](self._text(text, scope))
            case ast.Attribute(value=glue, attr="join"), [ast.List(parts) | ast.Tuple(parts)]:
                pieces = [self._text(each, scope) for part in parts for each in (glue, part)]
                return "".join(pieces[1:])
        raise _NotConstant
