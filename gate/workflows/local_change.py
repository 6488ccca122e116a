"""The change that a working tree holds, as the commands on a laptop see it."""

from pathlib import Path

from gate.errors import InputError
from gate.records.result import Revision
from gate.suite.config import DEFAULT_CONFIG
from gate.suite.git import Repository
from gate.suite.sources import WorkingTree
from gate.workflows.change import Change


def path_in_repository(repository: Repository, path: Path) -> str:
    root, located = repository.root.resolve(), path.parent.resolve() / path.name
    if not located.is_relative_to(root):
        raise InputError("It is outside this repository.", file=str(path), mend="Move it in.")
    return located.relative_to(root).as_posix()


def locate_config(repository: Repository, folder: Path, given: Path | None) -> str:
    """The config's path in the repository: the one given, or the nearest at or above `folder`."""
    if given:
        return path_in_repository(repository, folder / given)
    root, folder = repository.root.resolve(), folder.resolve()
    inside = [place for place in (folder, *folder.parents) if place.is_relative_to(root)]
    home = next((place for place in inside if (place / DEFAULT_CONFIG).exists()), root)
    return path_in_repository(repository, home / DEFAULT_CONFIG)


def local_change(
    folder: Path, config: Path | None, base_ref: str | None, outputs: tuple[Path, ...]
) -> Change:
    repository = Repository.discover(folder)
    commit = repository.resolve("HEAD")
    base = branch = None
    if commit or base_ref:
        ref = base_ref or repository.default_branch()
        base = Revision(name=ref, commit=repository.merge_base("HEAD", ref))
        branch = _branch_named(repository, ref)
    return Change(
        repository=repository,
        config_path=locate_config(repository, folder, config),
        base=base,
        head=Revision(
            name=repository.current_branch() or "HEAD",
            commit=commit,
            uncommitted_changes=WorkingTree(repository.root, outputs).is_dirty(),
        ),
        target_branch=branch,
        outputs=outputs,
    )


def _branch_named(repository: Repository, ref: str) -> str:
    """`origin/release/1.0` and `release/1.0` name the same branch."""
    name = ref.removeprefix("refs/heads/").removeprefix("refs/").removeprefix("remotes/")
    if "/" in name and repository.resolve(f"refs/remotes/{name}"):
        return name.partition("/")[2]
    return name
