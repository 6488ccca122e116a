import pytest

from gate.errors import InputError
from gate.suite.alignment import align
from gate.suite.git import Repository
from gate.suite.project import load_project
from gate.suite.sources import GitTree, WorkingTree
from tests.support.projects import FILES


@pytest.fixture
def load(repo):
    """Write these files over a small valid project, and load its one suite."""

    def load(files):
        repo.write(FILES | files)
        (suite,) = load_project(WorkingTree(repo.path), "gate.yml").suites.values()
        return suite

    return load


@pytest.fixture
def refusal(load):
    def refusal(files):
        with pytest.raises(InputError) as caught:
            load(files)
        return caught.value

    return refusal


@pytest.fixture
def aligned(repo):
    """Commit a base and then a change over a small valid project, and align the two."""

    def aligned(base, change, **options):
        commits = repo.commit(FILES | base), repo.commit(change)
        repository = Repository.discover(repo.path)
        trees = [GitTree(repository, commit) for commit in commits]
        old, new = (load_project(t, "gate.yml") if t.exists("gate.yml") else None for t in trees)
        return align(old, new, source=trees[1], **options)

    return aligned
