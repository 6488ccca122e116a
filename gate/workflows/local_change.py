"""The change that a working tree holds, as the commands on a laptop see it."""

from pathlib import Path

from gate.errors import InputError
from gate.records.result import Revision
from gate.suite.git import Repository
from gate.workflows.change import Change

CONFIG_NAME = "gate.yml"


def locate_config(repository: Repository, folder: Path, given: Path | None) -> str:
    """The config's path in the repository: the one given, or the nearest at or above `folder`."""
    root, folder = repository.root.resolve(), folder.resolve()
    if given is None:
        inside = [place for place in (folder, *folder.parents) if place.is_relative_to(root)]
        home = next((place for place in inside if (place / CONFIG_NAME).exists()), root)
        path = home / CONFIG_NAME
    else:
        path = (folder / given).parent.resolve() / given.name
    if not path.is_relative_to(root):
        mend = "Move it into the repository, where the base's version can be read."
        raise InputError("The config is outside this repository.", file=str(given), mend=mend)
    return path.relative_to(root).as_posix()


def local_change(folder: Path, config: Path | None, base_ref: str | None) -> Change:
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
            uncommitted_changes=repository.is_dirty(),
        ),
        target_branch=branch,
    )


def _branch_named(repository: Repository, ref: str) -> str:
    """`origin/release/1.0` and `release/1.0` name the same branch."""
    name = ref.removeprefix("refs/heads/").removeprefix("refs/").removeprefix("remotes/")
    if "/" in name and repository.resolve(f"refs/remotes/{name}"):
        return name.partition("/")[2]
    return name
