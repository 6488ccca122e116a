"""A change taken apart, and the variant that is left when some of its parts are taken back."""

import posixpath
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count, groupby

from gate.errors import InputError
from gate.records.blame import Edit
from gate.suite.alignment import SuitePair
from gate.suite.config_file import read_config
from gate.suite.documents import read_text
from gate.suite.project import load_variant
from gate.suite.prompts import Prompt
from gate.suite.sources import Overlay
from gate.suite.variant import Variant
from gate.workflows.blame.lab import Reverted
from gate.workflows.blame.lines import (
    LineEdit,
    line_hunks,
    neighbours,
    split_lines,
    take_back,
    unified_diff,
)
from gate.workflows.blame.settings import Setting, changed_settings

Part = LineEdit | Setting

_BARE_INCLUDE = re.compile(r"""\s*\{%-?\s*include\s+["'](?:[^"']*/)?([^"'/]+)["']\s*-?%\}\s*""")


class Dissection:
    def __init__(self, pair: SuitePair, reference: Variant, config_path: str) -> None:
        self._pair, self._config_path = pair, config_path
        self._texts = _texts(pair.candidate)
        # Includes that only the reference has, for when the line that names them comes back.
        self._spare = {p: text for p, text in _texts(reference).items() if p not in self._texts}
        hunks = [*self._prompt_hunks(reference)]
        hunks += [[setting] for setting in changed_settings(reference, pair.candidate)]
        self._parts = [part for hunk in hunks for part in hunk]
        numbers = count()
        self.hunks = [Reverted(next(numbers) for _ in hunk) for hunk in hunks]

    def _prompt_hunks(self, reference: Variant) -> Iterator[list[Part]]:
        old, new = reference.prompt, self._pair.candidate.prompt
        if new and not old:
            yield from map(list, _sections(new))
        elif old and new and _form(old) == _form(new):
            yield from self._text_hunks(reference, _texts(reference) | {new.path: old.file_text})
        elif old:
            restore = partial(replace, prompt=old, skill=reference.skill)
            yield [Setting(("prompt",), old.reference, new.reference if new else "none", restore)]

    def _text_hunks(self, reference: Variant, texts: dict[str, str]) -> Iterator[list[Part]]:
        added = [f for f in self._texts if f not in texts and not reference.source.exists(f)]
        texts, names = texts | dict.fromkeys(added, ""), set(map(posixpath.basename, added))
        for file, text in self._texts.items():
            for hunk in line_hunks(file, texts.get(file, text), text):
                # A new file's lines stand for the line that includes it, and are more exact.
                if parts := list[Part](edit for edit in hunk if _added_include(edit) not in names):
                    yield parts

    def _chosen(self, reverted: Reverted) -> tuple[list[LineEdit], list[Setting]]:
        parts = [self._parts[number] for number in sorted(reverted)]
        lines = [part for part in parts if isinstance(part, LineEdit)]
        return lines, [part for part in parts if isinstance(part, Setting)]

    def _mended_files(self, lines: Iterable[LineEdit]) -> dict[str, str]:
        by_file = groupby(lines, key=lambda edit: edit.file)
        return {file: take_back(self._texts[file], edits) for file, edits in by_file}

    def variant(self, reverted: Reverted) -> Variant:
        """Raises InputError where the mixture is no valid prompt."""
        (lines, settings), variant = self._chosen(reverted), self._pair.candidate
        if lines:
            files = self._spare | self._mended_files(lines)
            source = Overlay(variant.source, {path: text.encode() for path, text in files.items()})
            config = self._pair.candidate_config
            loaded = load_variant(source, self._config_path, config, self._pair.cases)
            # Endpoints stay the pair's: those in the config may be a fork's.
            variant = replace(
                variant,
                source=source,
                prompt=loaded.prompt,
                skill=loaded.skill,
                code_digest=loaded.code_digest,
            )
        for setting in settings:
            variant = setting.take_back(variant)
        return variant

    def edits(self, reverted: Reverted) -> tuple[Edit, ...]:
        lines, settings = self._chosen(reverted)
        return (*map(self._of_lines, neighbours(lines)), *map(self._of_setting, settings))

    def _of_lines(self, run: list[LineEdit]) -> Edit:
        file, added = run[0].file, tuple(edit.new for edit in run if edit.new is not None)
        first = max(1, min(run[0].at + 1, len(split_lines(self._texts[file]))))
        last = first + max(len(added) - 1, 0)
        return Edit(
            label=f"{file}:{first}" + (f"-{last}" if last > first else ""),
            file=file,
            first_line=first,
            last_line=last,
            removed=tuple(edit.old for edit in run if edit.old is not None),
            added=added,
        )

    def _of_setting(self, setting: Setting) -> Edit:
        line, name = 1, ".".join(setting.keys)
        with suppress(InputError):
            config = read_config(self._pair.candidate.source, self._config_path)
            line = config.line("suites", self._pair.name, *setting.keys)
        return Edit(
            label=f"{name} ({setting.new}, was {setting.old})",
            file=self._config_path,
            first_line=line,
            last_line=line,
            removed=(f"{name}: {setting.old}",),
            added=(f"{name}: {setting.new}",),
        )

    def patch(self, reverted: Reverted) -> str:
        diffs = []
        for file, mended in self._mended_files(self._chosen(reverted)[0]).items():
            stored = self._pair.candidate.source.read(file)
            ending = "\r\n" if b"\r\n" in stored else "\n"
            mark = "\ufeff" if stored.startswith(BOM_UTF8) else ""
            before, after = (
                mark + text.replace("\n", ending) for text in (self._texts[file], mended)
            )
            diffs.append(unified_diff(file, before, after))
        return "".join(diffs)


def _added_include(edit: LineEdit) -> str | None:
    """The name of the file that an added line includes, if it does nothing else."""
    found = _BARE_INCLUDE.fullmatch(edit.new or "")
    return found[1] if found and edit.old is None else None


def _form(prompt: Prompt) -> tuple[str | None, ...]:
    """Two prompts of one form can be mixed line by line, whatever their files are called."""
    suffix = posixpath.splitext(prompt.path)[1].lower()
    structure = {".yaml": ".yml", ".yml": ".yml", ".json": ".json", ".py": ".py"}.get(suffix)
    return prompt.key, prompt.style, structure


def _texts(variant: Variant) -> dict[str, str]:
    texts = variant.prompt.files if variant.prompt else {}
    if variant.prompt and variant.skill:
        for name, data in variant.skill.files.items():
            path = posixpath.join(posixpath.dirname(variant.prompt.path), name)
            with suppress(InputError):
                texts[path] = read_text(data, path)
    return texts


def _sections(prompt: Prompt) -> Iterator[list[LineEdit]]:
    """A new prompt's lines, cut at its headings, or into paragraphs where it has too few."""
    starts = {(section.file, section.line - 1) for section in prompt.sections()}
    for file, text in prompt.files.items():
        lines, hunk = split_lines(text), list[LineEdit]()
        spoken = {
            at
            for passage in prompt.passages
            if passage.file == file
            for at in range(passage.line - 1, passage.line - 1 + len(split_lines(passage.text)))
        }
        for at in sorted(spoken.intersection(range(len(lines)))):
            opens = (file, at) in starts if len(starts) > 1 else not lines[at - 1].strip()
            if opens and hunk:
                yield hunk
                hunk = []
            hunk.append(LineEdit(file, at, None, lines[at]))
        if hunk:
            yield hunk
