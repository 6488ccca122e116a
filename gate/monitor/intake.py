"""Read what the logs have gained, and put a sample of it in the store."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gate.digest import digest
from gate.errors import InputError
from gate.masking import Masker
from gate.monitor.logs.executions import TOO_DEEP, read_executions
from gate.monitor.logs.files import Log, open_log
from gate.monitor.store import queue
from gate.monitor.store.cursors import load_cursor, note_traffic, save_cursor
from gate.monitor.store.database import Store
from gate.monitor.times import DAY, show_time
from gate.records.monitor_history import Execution
from gate.report.escaping import one_line
from gate.wording import shorten

# Each batch is a commit, which waits for the disk; its size bounds the memory that is used.
_BATCH_ROWS, _BATCH_CHARACTERS = 5000, 2**23
_PROBLEMS_SHOWN = 5
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Sampling:
    rate: float
    # For executions that name none.
    prompt_version: str


@dataclass
class Tally:
    read: Counter[str] = field(default_factory=Counter)
    sampled: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    bad_lines: int = 0
    unfinished: list[str] = field(default_factory=list)

    def add_bad_line(self, file: str, line: int, error: ValueError) -> None:
        self.bad_lines += 1
        if self.bad_lines <= _PROBLEMS_SHOWN:
            self.problems.append(f"{file}:{line}: {error}")


def key_of(execution: Execution) -> str:
    """The same wherever and however often the execution is read."""
    asked = next(turn.content for turn in reversed(execution.messages) if turn.role == "user")
    # An id alone is not trusted to be unique: counters restart, and a trace holds many calls.
    text = f"{execution.suite}\0{execution.id or execution.time}\0{asked}\0{execution.answer.text}"
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def name_of(execution: Execution) -> str:
    """What people call it, as in `gate add NAME`."""
    return _label(execution.id) if execution.id else key_of(execution)[-12:]


def stored_form(execution: Execution, masker: Masker) -> str:
    text = json.dumps(
        queue.EXECUTION.dump_python(execution, exclude_defaults=True), ensure_ascii=False
    )
    # JavaScript cuts text in the middle of an emoji, and no database takes half of one.
    return masker.mask(text).encode(errors="replace").decode()


class Intake:
    def __init__(
        self, store: Store, suites: Mapping[str, Sampling], masker: Masker, now: float
    ) -> None:
        self._store, self._suites, self._masker, self._now = store, suites, masker, now
        self._names = tuple(suites)
        # A local time that lacks its zone can be most of a day ahead.
        self._latest_believable = max(now, time.time()) + 2 * DAY
        self.tally = Tally()

    def read(self, path: Path, shown_as: str) -> None:
        try:
            with open_log(path, shown_as) as log:
                self._read_log(log, shown_as)
        except InputError as error:
            self.tally.problems.append(str(error))

    def _read_log(self, log: Log, file: str) -> None:
        # With other suites or rates a log has other things to give, so it is read again.
        known_as = digest(log.identity, {name: each.rate for name, each in self._suites.items()})
        with self._store.reading() as connection:
            log.resume(load_cursor(connection, known_as))
        start = log.cursor.offset
        read_before, bad_before = self.tally.read.copy(), self.tally.bad_lines
        for batch in _batches(self._sample(log, file)):
            with self._store.writing() as connection:
                self.tally.sampled.update(new.suite for new in queue.add_sampled(connection, batch))
        if log.ends_mid_line:
            self.tally.unfinished.append(file)
        heard_of = self.tally.read - read_before
        # A log that gives nothing but errors keeps giving them, rather than passing for quiet.
        is_unusable = self.tally.bad_lines > bad_before and not heard_of
        if log.cursor.offset > start and not is_unusable:
            with self._store.writing() as connection:
                save_cursor(connection, known_as, log.cursor)
                note_traffic(connection, heard_of, self._now)

    def _sample(self, log: Log, file: str) -> Iterator[queue.Sampled]:
        for line, value in log.values():
            for found in read_executions(value, self._names):
                drawn = self._draw(found) if isinstance(found, Execution) else found
                if isinstance(drawn, queue.Sampled):
                    yield drawn
                elif isinstance(drawn, ValueError):
                    self.tally.add_bad_line(file, line, drawn)
                elif drawn:
                    self.tally.skipped[drawn] += 1

    def _draw(self, execution: Execution) -> queue.Sampled | ValueError | None:
        if execution.time and execution.time > self._latest_believable:
            return ValueError(f"The time {show_time(execution.time)} is in the future.")
        sampling, key = self._suites[execution.suite], key_of(execution)
        self.tally.read[execution.suite] += 1
        if int(key[:12], 16) >= sampling.rate * 16**12:
            return None
        try:
            stored = stored_form(execution, self._masker)
            queue.EXECUTION.validate_json(stored)
        except (RecursionError, ValueError):
            return TOO_DEEP
        return queue.Sampled(
            key=key,
            name=self._masker.mask(name_of(execution)),
            suite=execution.suite,
            prompt_version=_label(execution.prompt_version or sampling.prompt_version),
            time=execution.time or self._now,
            execution=stored,
        )


def _batches(sampled: Iterator[queue.Sampled]) -> Iterator[list[queue.Sampled]]:
    batch, characters = [], 0
    for item in sampled:
        batch.append(item)
        characters += len(item.execution)
        if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _label(text: str) -> str:
    return shorten(one_line(text), _LONGEST_NAME)
