"""promptfoo's prompts. The user's own files are named in place wherever they mean the same."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gate.errors import InputError
from gate.suite.case_fields import read_message
from gate.suite.documents import read_document
from gate.suite.prompts import Prompt, load_prompt
from gate.workflows.importing.draft import Draft, as_yaml, slug
from gate.workflows.importing.nunjucks import as_jinja
from gate.workflows.importing.origin import NotCarried, Origin, is_reference, is_script

_TEXT_SUFFIXES = (".txt", ".md", ".j2")
_CHAT_SUFFIXES = (".json", ".yaml", ".yml")
_HOSTED = ("portkey://", "langfuse://", "helicone://", "exec:", "package:")


@dataclass(frozen=True)
class ImportedPrompt:
    name: str
    # What `prompts:` on a provider or a test may call it.
    label: str
    reference: str
    loaded: Prompt
    config: dict[str, Any] = field(default_factory=dict)


class PromptReader:
    """`framed`: some test has a prefix or suffix, which cases then carry as variables."""

    def __init__(self, origin: Origin, draft: Draft, *, framed: bool) -> None:
        self._origin, self._draft, self._framed = origin, draft, framed

    def read(self, raw: Any) -> list[ImportedPrompt]:
        if isinstance(raw, dict) and not raw.keys() & {"id", "raw"}:
            raw = [{"id": file, "label": label} for file, label in raw.items()]
        prompts: list[ImportedPrompt] = []
        for number, entry in enumerate(raw if isinstance(raw, list) else [raw], 1):
            fields = entry if isinstance(entry, dict) else {"raw": entry}
            label = str(fields.get("label") or fields.get("id") or "")
            file = fields["raw"] if is_reference(fields.get("raw")) else ""
            with self._draft.carrying("prompt", label or file or f"number {number}"):
                if others := fields.keys() - {"id", "raw", "label", "config"}:
                    raise NotCarried(f"it has the key {', '.join(sorted(others))}")
                for stem, path in self._files(fields.get("raw") or fields.get("id"), label):
                    name = slug(str(fields.get("label") or stem), "prompt")
                    config = fields.get("config") or {}
                    reference = self._draft.relative(path)
                    prompts.append(ImportedPrompt(name, label, reference, self._load(path), config))
        return prompts

    def _load(self, path: Path) -> Prompt:
        draft = self._draft
        folder = draft.out.relative_to(draft.root).as_posix()
        try:
            return load_prompt(draft, folder, draft.relative(path), "jinja2")
        except InputError as error:
            raise NotCarried(error.problem.rstrip(".")) from error

    def _files(self, raw: Any, label: str) -> Iterator[tuple[str, Path]]:
        if not isinstance(raw, str) or not raw.strip():
            raise NotCarried("it has no text")
        if raw.startswith(_HOSTED) or ("\n" not in raw and is_script(raw)):
            raise NotCarried("a script or a service makes it")
        suffixes = (*_TEXT_SUFFIXES, *_CHAT_SUFFIXES, ".jsonl", ".csv")
        if not (is_reference(raw) or (re.fullmatch(r"\S+", raw) and raw.endswith(suffixes))):
            stem = slug(label or raw, "prompt", 30)
            yield stem, self._copy(stem, raw)
            return
        for path in self._origin.find(raw):
            for written in self._from_file(path):
                yield path.stem, written

    def _from_file(self, path: Path) -> list[Path]:
        text, stem = self._origin.text(path), slug(path.stem, "prompt")
        if path.suffix not in (*_TEXT_SUFFIXES, *_CHAT_SUFFIXES, ".jsonl"):
            raise NotCarried(f"prompts in {path.suffix or 'such'} files are not read")
        parts = [text]
        if path.suffix in (".txt", ".jsonl"):
            separator = r"(?m)^[ \t]*---[ \t]*$" if path.suffix == ".txt" else "\n"
            parts = [part.strip() for part in re.split(separator, text) if part.strip()]
        chat = _chat(parts[0], path.suffix) if len(parts) == 1 else None
        if len(parts) == 1 and not self._framed and (linked := self._link(path, parts[0], chat)):
            return [linked]
        self._draft.differs(
            f"{self._origin.name(path)} had to be rewritten as a copy: edits to the original "
            "are not gated."
        )
        return [self._copy(stem, part, path.suffix) for part in parts]

    def _link(self, path: Path, text: str, chat: Any) -> Path | None:
        if chat is not None:
            same = path.suffix in _CHAT_SUFFIXES and self._messages(chat) == _plain(chat)
            return path if same and self._draft.link(path) else None
        if as_jinja(text) != text or not self._draft.link(path):
            return None
        if "input" in self._load(path).names:
            return path
        # On its own, text that does not place the input would be the system message.
        name = json.dumps(self._draft.relative(path, "prompts"), ensure_ascii=False)
        include = f"{{% include {name} %}}"
        return self._write(slug(path.stem, "prompt"), [{"role": "user", "content": include}])

    def _copy(self, stem: str, text: str, suffix: str = "") -> Path:
        chat = _chat(text, suffix)
        if chat is None:
            frame = "{{{{ test_prefix }}}}{}{{{{ test_suffix }}}}" if self._framed else "{}"
            return self._write(stem, [{"role": "user", "content": frame.format(as_jinja(text))}])
        if self._framed:
            raise NotCarried("a prefix or suffix cannot go around chat messages")
        return self._write(stem, self._messages(chat))

    def _messages(self, chat: Any) -> list[dict[str, str]]:
        return [
            {"role": turn["role"], "content": as_jinja(turn["content"])}
            for turn in _plain(self._origin.load_within(chat))
        ]

    def _write(self, stem: str, messages: list[dict[str, str]]) -> Path:
        return self._draft.add_file("prompts", stem, ".yaml", as_yaml(messages))


def _chat(text: str, suffix: str) -> Any:
    """The messages that a prompt lists; None for plain text."""
    is_yaml = suffix in (".yaml", ".yml") or text.lstrip().startswith("- role:")
    if not (is_yaml or suffix in _CHAT_SUFFIXES or re.match(r'\s*(\[\s*\{|\{\s*")', text)):
        return None
    with suppress(InputError):
        return read_document(text.encode(), "prompt.yaml" if is_yaml else "prompt.json")
    raise NotCarried("its messages are valid JSON or YAML only once its template is filled")


def _plain(chat: Any) -> list[dict[str, str]]:
    try:
        messages = [read_message(turn) for turn in chat] if isinstance(chat, list) else []
    except ValueError:
        messages = []
    if not any(message.role == "user" for message in messages):
        raise NotCarried("it is not a list of text messages with one from the user")
    return [{"role": message.role, "content": message.content} for message in messages]
