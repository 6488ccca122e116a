"""promptfoo's JavaScript and Python assertions, as check functions. None of the code is run."""

import json
import re
import textwrap
from pathlib import Path
from typing import Any

from gate.workflows.importing.draft import Draft, slug
from gate.workflows.importing.origin import NotCarried, Origin, is_reference, split_function

# Those that the adapter can apply to what a transform returns.
BUILT_IN = (
    *("contains", "contains-any", "contains-all", "icontains", "icontains-any", "icontains-all"),
    *("equals", "starts-with", "regex", "is-json"),
)
_ADAPTERS = Path(__file__).parent / "adapters"
_FOLDER = "checks"
_UNAVAILABLE = re.compile(
    r"""\b(providerResponse|logProbs)\b"""
    r"""|context(?:\??\.|\[['"]|\.get\(['"])(trace|provider|test|metadata)\b"""
)
_INCLUDES = re.compile(
    r"""(!?)output(\.toLowerCase\(\))?\.includes\((?:'([^'\\]+)'|"([^"\\]+)")\)"""
)
_DECLARATION = re.compile(r"\s*(const|let|var) ")
_LENGTH = re.compile(r"output\.length *([<>])(=?) *(\d{1,9})")


def plain_javascript(code: str) -> list[object]:
    """The built-in checks that say the same as a simple expression, so that it needs no Node.js."""
    checks: list[object] = []
    expression = code.strip().removesuffix(";")
    for term in [] if "\n" in expression else expression.split("&&"):
        if found := _LENGTH.fullmatch(term.strip()):
            step = 0 if found[2] else 1
            above = found[1] == ">"
            limit = int(found[3]) + (step if above else -step)
            checks.append({"min_length" if above else "max_length": limit})
            continue
        found = _INCLUDES.fullmatch(term.strip())
        text = found and (found[3] or found[4])
        if not found or not text or (found[2] and text != text.lower()):
            return []
        checks.append({f"{'not_' * bool(found[1])}{'i' * bool(found[2])}contains": text})
    return checks


class CodeWriter:
    def __init__(self, origin: Origin, draft: Draft) -> None:
        self._origin, self._draft = origin, draft

    def write(
        self, kind: str, code: str, transforms: list[Any], settings: dict[str, Any], negation: str
    ) -> dict[str, Any]:
        """Adds the function's file to the draft, and returns the check that names it."""
        if kind == "python":
            path = self._python(code)
        else:
            path = self._javascript(code, transforms)
            self._draft.differs(
                "JavaScript checks need Node.js, which the Action's image lacks: run `gate run` "
                "in a job that has it."
            )
        # The adapter negates, since code that trips over an answer fails it either way.
        settings = {**settings, "negated": bool(negation) or None}
        options = {key: value for key, value in settings.items() if value not in (None, {})}
        check = {kind: self._draft.relative(path)}
        return check | ({"with": options} if options else {})

    def write_built_in(
        self, kind: str, value: Any, transforms: list[Any], settings: dict[str, Any], negation: str
    ) -> dict[str, Any]:
        """A simple assertion behind a transform, which only JavaScript can apply."""
        if value in (None, "", []) and kind != "is-json":
            raise NotCarried("it has no value")
        code = f'builtIn["{kind}"](output, context.config)'
        return self.write("javascript", code, transforms, {**settings, "config": value}, negation)

    def _adapter(self, suffix: str) -> str:
        text = (_ADAPTERS / f"promptfoo{suffix}.txt").read_text("utf-8")
        return self._draft.add_file(_FOLDER, "promptfoo_adapter", suffix, text).name

    def _script(self, reference: str, suffixes: tuple[str, ...]) -> tuple[str, str | None]:
        """The path of the user's script from our folder, and the function in it."""
        path = self._origin.find(reference)[0]
        if path.suffix not in suffixes:
            raise NotCarried(f"{path.suffix} files cannot be run here")
        text = _vetted(self._origin.text(path))
        if not self._draft.link(path):
            path = self._draft.add_file(_FOLDER, path.stem, path.suffix, text)
        return self._draft.relative(path, _FOLDER), split_function(reference)[1]

    def _javascript(self, code: str, transforms: list[Any]) -> Path:
        steps = [self._js_function(str(step)) for step in (*transforms, code)]
        listed = "".join(f"{step},\n" for step in steps)
        text = (
            f'const {{ adapt, builtIn, load }} = require("./{self._adapter(".cjs")}");\n\n'
            f"module.exports = adapt(\n{listed});\n"
        )
        return self._draft.add_file(
            _FOLDER, _stem(" ".join(map(str, [*transforms, code]))), ".cjs", text
        )

    def _js_function(self, code: str) -> str:
        if is_reference(code):
            file, function = self._script(code, (".js", ".cjs", ".mjs", ".ts", ".mts"))
            if file.endswith("ts"):
                self._draft.differs("Checks written in TypeScript need Node.js 22.18 or later.")
            return f"load({json.dumps(file)}, {json.dumps(function or 'default')})"
        code = _vetted(code).rstrip()
        if "\n" not in code and not code.lstrip().startswith("return "):
            statements = code.rstrip("; ").split(";") if _DECLARATION.match(code) else [code]
            code = "; ".join([*statements[:-1], f"return {statements[-1].strip()}"])
        # Not indented: that would change what a string that spans lines holds.
        return f"(output, context) => {{\n{code}\n}}"

    def _python(self, code: str) -> Path:
        if is_reference(code):
            file, function = self._script(code, (".py",))
            arguments = ", ".join(map(json.dumps, (file, function or "get_assert")))
            body = f"assertion = adapter.load({arguments})\n"
        else:
            lines = _vetted(code).strip("\n")
            if "\n" not in lines and not lines.startswith(("return ", "raise ")):
                lines = f"return {lines}"
            body = f"def assertion(output, context):\n{textwrap.indent(lines, '    ')}\n"
        adapter = self._adapter(".py").removesuffix(".py")
        text = (
            "import json\nfrom importlib import import_module\n\n"
            f'adapter = import_module("{adapter}")\n\n\n'
            f"{body}\n\n"
            "check = adapter.adapt(assertion)\n"
        )
        return self._draft.add_file(_FOLDER, f"assert-{_stem(code)}", ".py", text)


def _stem(code: str) -> str:
    return slug(
        re.sub(r"file://|\b(output|return|const|context|config|builtIn)\b", " ", code), "check", 30
    )


def _vetted(code: str) -> str:
    if found := _UNAVAILABLE.search(code):
        raise NotCarried(
            f"it reads context.{found[1] or found[2]}, which checks here are not given"
        )
    return code
