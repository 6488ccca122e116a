"""Log an application's executions for `gate monitor`. Needs only the standard library.

recorder = Recorder("logs/support.jsonl", suite="support", prompt_version="7")
execution_id = recorder.record(question, answer)
"""

import atexit
import contextlib
import json
import os
import queue
import threading
import time
from pathlib import Path

_MOST_WAITING_BYTES = 32 * 2**20
_SECONDS_AT_EXIT = 2.0


class Recorder:
    """Never blocks and never raises: what cannot be written is counted in `dropped`."""

    def __init__(self, path: str | os.PathLike[str], **fields: object) -> None:
        """`fields`, such as suite and prompt_version, go on every line."""
        self.dropped = 0
        self.last_error: Exception | None = None
        self._path, self._fields = path, fields
        with contextlib.suppress(Exception):
            # The application may change its folder later.
            self._path = Path(path).expanduser().absolute()
        self._start_afresh()
        atexit.register(self.flush)
        if hasattr(os, "register_at_fork"):
            # A forked web worker inherits the queue but not the thread that empties it.
            os.register_at_fork(after_in_child=self._start_afresh)

    def record(self, input: object, output: object, **fields: object) -> str | None:
        """Returns the execution's id, for `gate add`; None if it was dropped."""
        try:
            entry = {"id": os.urandom(8).hex(), "timestamp": time.time(), **self._fields, **fields}
            # Serialized here, since the caller goes on to change its list of messages.
            text = json.dumps({**entry, "input": input, "output": output}, default=_plain)
            self._enqueue(f"{text}\n".encode())
            return str(entry["id"])
        except Exception as error:
            self._drop(error)
            return None

    def flush(self, timeout: float = _SECONDS_AT_EXIT) -> bool:
        """Wait for the lines recorded so far, as a serverless function must before it returns."""
        if not self._started:
            return True
        reached = threading.Event()
        self._queue.put(reached)
        return reached.wait(timeout)

    def _start_afresh(self) -> None:
        self._queue: queue.SimpleQueue[bytes | threading.Event] = queue.SimpleQueue()
        # Held for a few additions, never across I/O. Re-entrant for the sake of signal handlers.
        self._lock = threading.RLock()
        self._started = False
        self._waiting_bytes = 0

    def _enqueue(self, line: bytes) -> None:
        with self._lock:
            if self._waiting_bytes + len(line) > _MOST_WAITING_BYTES:
                raise BufferError("The log is not being written fast enough.")
            if not self._started:
                threading.Thread(target=self._drain, name="gate-recorder", daemon=True).start()
                self._started = True
            self._waiting_bytes += len(line)
        self._queue.put(line)

    def _drain(self) -> None:
        while True:
            items = [self._queue.get() for _ in range(max(1, self._queue.qsize()))]
            lines = [item for item in items if isinstance(item, bytes)]
            try:
                if lines:
                    self._append(b"".join(lines))
            except Exception as error:
                self._drop(error, len(lines))
            with self._lock:
                self._waiting_bytes -= sum(map(len, lines))
            for item in items:
                if isinstance(item, threading.Event):
                    item.set()

    def _append(self, data: bytes) -> None:
        # Opened each time, to follow rotation; one append, so processes can share the file.
        path = Path(self._path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab+", buffering=0) as log:
            with contextlib.suppress(OSError):
                log.seek(-1, os.SEEK_END)
                if log.read(1) != b"\n":
                    # A crash left half a line, which must not take this one with it.
                    data = b"\n" + data
            if log.write(data) != len(data):
                raise OSError("The disk is full.")

    def _drop(self, error: Exception, lines: int = 1) -> None:
        with self._lock:
            self.dropped += lines
            self.last_error = error


def _plain(value: object) -> object:
    """The model SDKs' messages and responses are pydantic models."""
    dump = getattr(value, "model_dump", None)
    return dump(mode="json") if callable(dump) else str(value)
