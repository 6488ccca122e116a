"""Read another tool's file, lint what it becomes, and write that without replacing anything."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import Path

from gate.errors import GateError, InputError
from gate.files import write_whole
from gate.report.escaping import one_line
from gate.suite.check_values import as_json
from gate.suite.config import DEFAULT_CONFIG
from gate.suite.documents import read_document
from gate.suite.lint import lint_suite
from gate.suite.problems import Problems
from gate.suite.project import load_project
from gate.wording import count, shorten
from gate.workflows.importing.draft import Draft, as_yaml
from gate.workflows.importing.github_models import import_github_models
from gate.workflows.importing.origin import Origin, repository_root
from gate.workflows.importing.promptfoo import import_promptfoo
from gate.workflows.local_files import read_local

_PROMPTFOO_KEYS = {"prompts", "providers", "targets", "tests"}


@dataclass(frozen=True)
class Imported:
    draft: Draft
    # By suite, for those that load.
    case_counts: dict[str, int]
    # What `gate lint` will say of the files.
    problems: list[InputError]


def convert(file: Path, out: Path) -> Imported:
    """Writes nothing."""
    config = as_json(read_document(read_local(file), str(file)))
    if not isinstance(config, dict) or not config.keys() & {"messages", *_PROMPTFOO_KEYS}:
        problem = "It is neither a promptfoo config nor a GitHub Models prompt."
        raise InputError(problem, file=str(file), mend="Name a file with `prompts` or `messages`.")
    source, out = file.resolve(), out.resolve()
    if os.path.lexists(out / DEFAULT_CONFIG):
        mend = "Import into another folder with --out, then copy the suites over."
        raise InputError("It exists, and is never overwritten.", file=DEFAULT_CONFIG, mend=mend)
    draft = Draft(out, repository_root(out) or out)
    with draft.carrying("setting", file.name):
        if "messages" in config:
            import_github_models(config, source, draft)
        else:
            import_promptfoo(config, _origin(source), draft)
    if not draft.suites:
        causes = "".join(f"\n  {line}" for line in loss_lines(draft))
        raise InputError(f"Nothing could be imported.{causes}", file=str(file))
    draft.new_files[out / DEFAULT_CONFIG] = _config_text(
        draft, file.name, config.get("description")
    )
    return _linted(draft)


def _origin(source: Path) -> Origin:
    folder, here = source.parent, Path.cwd().resolve()
    return Origin(folder, repository_root(folder) or (here if here in folder.parents else folder))


def loss_lines(draft: Draft) -> list[str]:
    return [
        shorten(one_line(f"{part} {what}"), 300)
        + (f" ({count(times, 'test')})" if part in ("assertion", "test") and times > 1 else "")
        for (part, what), times in sorted(draft.losses.items())
    ]


def _config_text(draft: Draft, source: str, description: object) -> str:
    lines = [f"Imported from {one_line(source)}."]
    lines += [one_line(str(description))] if description else []
    for title, notes in (("Not carried:", loss_lines(draft)), ("Changed:", draft.differences)):
        lines += [title, *(f"  - {one_line(note)}" for note in notes)] if notes else []
    return "".join(f"# {line}\n" for line in lines) + as_yaml({"suites": draft.suites})


def _linted(draft: Draft) -> Imported:
    problems = Problems()
    counts = {}
    with problems.collect():
        path = posixpath.normpath((draft.out / DEFAULT_CONFIG).relative_to(draft.root).as_posix())
        for name, suite in load_project(draft, path, problems).suites.items():
            counts[name] = len(suite.cases)
            problems.add(*lint_suite(suite))
    return Imported(draft, counts, problems.found)


def write_files(draft: Draft) -> None:
    """gate.yml comes last, and a failure takes back what was written, so a retry starts clean."""
    written = []
    try:
        for path, text in draft.new_files.items():
            write_whole(path, text)
            written.append(path)
    except GateError:
        for path in written:
            path.unlink(missing_ok=True)
        raise
