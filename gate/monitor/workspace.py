"""What every monitor command starts from: the project, the clock, and the way to the store."""

import time
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from gate.errors import GateError, InputError
from gate.masking import Masker
from gate.monitor.store.database import Store, open_store
from gate.monitor.times import parse_time
from gate.monitor.watched import Watched, watch_suites
from gate.records.monitor import MonitorConfig
from gate.run.caller import ModelCaller, open_caller
from gate.run.settings import CallSettings
from gate.suite.git import Repository
from gate.suite.problems import quoted
from gate.suite.project import Project, load_project
from gate.suite.sources import WorkingTree
from gate.workflows.local_change import locate_config


@dataclass(frozen=True)
class Workspace:
    repository: Repository
    project: Project
    suites: dict[str, Watched]
    environ: Mapping[str, str]
    masker: Masker
    now: float

    @property
    def config(self) -> MonitorConfig:
        return self.project.config.monitor

    @property
    def directory(self) -> Path:
        """The config's folder, which the paths in it start from."""
        return (self.repository.root / self.project.config_path).parent

    @property
    def log_patterns(self) -> tuple[str, ...]:
        logs = self.config.logs
        return (logs,) if isinstance(logs, str) else logs

    def open_store(self) -> AbstractContextManager[Store]:
        return open_store(self.config, self.directory, self.environ, self.masker)

    def open_caller(self) -> AbstractAsyncContextManager[ModelCaller]:
        """With no cache file: production text is kept in the store and nowhere else."""
        return open_caller(CallSettings(caps=self.project.config.caps), self.environ, self.masker)

    def suite(self, name: str | None) -> Watched:
        """The name may be left out where there is only one."""
        if name is None and len(self.suites) == 1:
            return next(iter(self.suites.values()))
        if name is None or name not in self.suites:
            problem = "Name a suite." if name is None else f"There is no suite {quoted(name)}."
            raise InputError(problem, mend=f"Give --suite one of: {', '.join(self.suites)}.")
        return self.suites[name]


def open_workspace(
    folder: Path, config: Path | None, environ: Mapping[str, str], as_of: str | None = None
) -> Workspace:
    # Cron starts in the home folder, and names a config elsewhere.
    home = (folder / config).parent if config else folder
    try:
        repository = Repository.discover(home)
    except GateError:
        # The monitor reads no history, and a deployed copy or a container seldom has git.
        repository = Repository(home, home / ".git")
    project = load_project(WorkingTree(repository.root), locate_config(repository, folder, config))
    now = time.time() if as_of is None else time_option("--as-of", as_of)
    return Workspace(repository, project, watch_suites(project), environ, Masker(environ), now)


def time_option(name: str, value: str) -> float:
    try:
        return parse_time(value)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
