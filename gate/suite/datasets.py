"""Load the cases of a suite from its dataset files."""

import gc
import hashlib
import posixpath
from collections import Counter, OrderedDict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from gate.digest import digest
from gate.errors import InputError
from gate.records.case import Case
from gate.suite import limits, paths
from gate.suite.case_fields import FIELD_OF, FIELDS, is_bookkeeping
from gate.suite.cases import CaseDefaults, CaseReader, content_id
from gate.suite.categories import one_spelling_each
from gate.suite.documents import read_text
from gate.suite.file_source import FileSource
from gate.suite.problems import Problems, nearest, placed, quoted
from gate.suite.tables import SUFFIXES, read_rows
from gate.suite.values import header_key

_FILES_REMEMBERED = 64


@dataclass(frozen=True)
class Dataset:
    cases: tuple[Case, ...]
    version: str
    files: tuple[str, ...]


@dataclass(frozen=True)
class _ParsedFile:
    cases: tuple[Case, ...]
    loose_names: dict[str, int]
    # The checksums of the files that its cases name: attachments, schemas, Python checks.
    needs: dict[str, str]


# Both sides usually hold the same dataset, and it is parsed once.
_parsed: OrderedDict[str, _ParsedFile] = OrderedDict()


@dataclass(frozen=True)
class DatasetLoader:
    source: FileSource
    directory: str
    defaults: CaseDefaults
    # Where attached files are looked for first.
    skill_folder: str | None = None
    # The variables that the prompt uses. None: a program reads them, so any name may be one.
    used_names: Callable[[], Collection[str]] | None = None

    def find(self, pattern: str) -> list[str]:
        path = paths.join(self.directory, pattern)
        if self.source.exists(path):
            return [path]
        found = self.source.glob(path if paths.is_glob(path) else f"{path}/**")
        if not (found := [file for file in found if paths.suffix(file) in SUFFIXES]):
            if not paths.is_glob(path):
                self.source.read(path)
            mend = "Paths are relative to the config file, and files that git ignores are left out."
            raise InputError(f"No dataset matches {quoted(pattern)}.", mend=mend)
        return found

    def load(self, files: Sequence[str]) -> Dataset:
        problems = Problems()
        cases: list[Case] = []
        versions = []
        for file in files:
            with problems.collect():
                data = self.source.read(file)
                checksum = _checksum(data)
                parsed = self._parse_once(file, data, checksum)
                cases += self._settle_loose_names(parsed, file)
                versions.append((checksum, sorted(parsed.needs.values())))
            if len(cases) > limits.CASES:
                raise _too_many(file)
        cases = _with_ids(list(one_spelling_each(cases)), problems)
        problems.raise_any()
        return Dataset(tuple(cases), digest(versions, self.defaults)[:12], tuple(files))

    def _parse_once(self, file: str, data: bytes, checksum: str) -> _ParsedFile:
        key = digest(file, checksum, self.directory, self.skill_folder, self.defaults)
        known = _parsed.pop(key, None)
        if known is None or not all(self._still(*need) for need in known.needs.items()):
            known = self._parse(file, data)
        _parsed[key] = known
        if len(_parsed) > _FILES_REMEMBERED:
            _parsed.popitem(last=False)
        return known

    def _still(self, path: str, checksum: str) -> bool:
        return self.source.exists(path) and _checksum(self.source.read(path)) == checksum

    def _parse(self, file: str, data: bytes) -> _ParsedFile:
        needs = _Needs(self.source, self.directory)
        reader = CaseReader(
            file,
            self.defaults,
            read_file=cache(needs.text),
            read_attachment=lambda name: needs.read(self._attached(name, file)),
        )
        problems = Problems()
        cases: list[Case] = []
        with problems.collect(), _collector_paused():
            for row in read_rows(data, file, FIELD_OF):
                try:
                    cases.append(reader.case(row))
                except InputError as error:
                    problems.add(placed(error, file, row.line))
                except ValueError as error:
                    sheet = f"Sheet {quoted(row.sheet)}: " if row.sheet else ""
                    problems.add(InputError(f"{sheet}{error}", file=file, line=row.line))
                if len(cases) > limits.CASES or reader.distinct_checks > limits.DISTINCT_CHECKS:
                    raise _too_many(file)
                if problems.full:
                    break
        if problems.found:
            # A misspelt header is the likely cause of the other problems.
            self._unused_names(reader.loose_names, file)
        problems.raise_any()
        if not cases:
            raise InputError("It holds no cases.", file=file, line=1, mend="Add one.")
        return _ParsedFile(tuple(cases), reader.loose_names, needs.checksums)

    def _attached(self, name: str, file: str) -> str:
        beside = posixpath.dirname(file)
        folders = [self.skill_folder, beside, posixpath.dirname(beside), self.directory]
        places = [posixpath.join(folder, name) for folder in folders if folder is not None]
        places = [place for place in places if not posixpath.normpath(place).startswith("..")]
        found = next((place for place in places if self.source.exists(place)), None)
        return paths.confine(found) if found else paths.join(self.skill_folder or beside, name)

    def _settle_loose_names(self, parsed: _ParsedFile, file: str) -> Sequence[Case]:
        """Unknown fields are vars under the name that the prompt uses, or else are dropped."""
        if not parsed.loose_names:
            return parsed.cases
        unused = self._unused_names(parsed.loose_names, file)
        used = {header_key(name): name for name in self.used_names()} if self.used_names else {}
        names = {name: used.get(header_key(name), name) for name in parsed.loose_names}
        if not unused and all(written == name for written, name in names.items()):
            return parsed.cases
        settled = []
        for case in parsed.cases:
            kept = {names.get(k, k): value for k, value in case.vars.items() if k not in unused}
            name = content_id(case.input, case.context, kept) if _is_derived(case) else case.id
            settled.append(case.model_copy(update={"id": name, "vars": kept}))
        return settled

    def _unused_names(self, loose_names: dict[str, int], file: str) -> set[str]:
        used = {header_key(name) for name in self.used_names()} if self.used_names else set()
        unused = set()
        problems = Problems()
        for name, line in loose_names.items():
            if header_key(name) in used:
                continue
            if is_bookkeeping(name) and (self.used_names or name[:1] in "_#"):
                unused.add(name)
            elif (meant := nearest(name, FIELDS, 0.75)) or self.used_names:
                mend = f"Did you mean `{meant}`? " if meant else f"A case has {', '.join(FIELDS)}. "
                mend += "To keep it for yourself, start its name with `_`; a var goes in `vars`."
                problem = f"Unknown field {quoted(name)}."
                problems.add(InputError(problem, file=file, line=line, mend=mend))
            if problems.full:
                break
        problems.raise_any()
        return unused


class _Needs:
    """Reads the files that cases name, and remembers which."""

    def __init__(self, source: FileSource, directory: str) -> None:
        self._source, self._directory, self._bytes = source, directory, 0
        self.checksums: dict[str, str] = {}

    def read(self, path: str) -> bytes:
        content = self._source.read(path, limits.PROMPT_BYTES)
        self._bytes += len(content)
        if self._bytes > limits.EXPANDED_CHARACTERS:
            size = limits.EXPANDED_CHARACTERS // limits.MEGABYTE
            raise InputError(f"The cases name over {size} MB of files.", mend="Split the dataset.")
        self.checksums[path] = _checksum(content)
        return content

    def text(self, name: str) -> str:
        return read_text(self.read(paths.join(self._directory, name)), name)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Cases hold no cycles, and searching them for some takes a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _is_derived(case: Case) -> bool:
    return case.id == content_id(case.input, case.context, case.vars)


def _with_ids(cases: list[Case], problems: Problems) -> list[Case]:
    counts = Counter(case.id for case in cases)
    if len(counts) == len(cases):
        return cases
    first: dict[str, Case] = {}
    repeats: Counter[str] = Counter()
    for at, case in enumerate(cases):
        earlier = first.setdefault(case.id, case)
        if earlier is case or problems.full:
            continue
        # Files that each number their cases from 1 are no mistake.
        if _is_derived(case) or (earlier.file != case.file and case.id.isdigit()):
            repeats[case.id] += 1
            while (name := f"{case.id}~{repeats[case.id] + 1}") in counts:
                repeats[case.id] += 1
            cases[at] = case.model_copy(update={"id": name})
        else:
            problem = f"The id {quoted(case.id)} is also used at {earlier.file}:{earlier.line}."
            problems.add(InputError(problem, file=case.file, line=case.line, mend="Rename one."))
    return cases


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _too_many(file: str) -> InputError:
    problem = f"The suite has over {limits.CASES:,} cases or {limits.DISTINCT_CHECKS:,} checks."
    return InputError(problem, file=file, mend="Split it into several suites.")
