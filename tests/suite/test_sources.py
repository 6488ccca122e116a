import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.errors import InputError
from gate.suite import paths
from gate.suite.git import GitError, Repository
from gate.suite.sources import GitTree, Overlay, WorkingTree


def both(repo):
    commit = repo.commit()
    return WorkingTree(repo.path), GitTree(Repository.discover(repo.path), commit)


def test_a_commit_is_read_without_touching_the_tree_or_the_index(repo):
    commit = repo.commit({"a.txt": "old", "深/b c.txt": "deep"})
    repo.write({"a.txt": "edited"})
    index = (repo.path / ".git/index").read_bytes()
    repository = Repository.discover(repo.path / "深")
    tree = GitTree(repository, commit)
    assert (tree.read("a.txt"), tree.read("深/b c.txt")) == (b"old", b"deep")
    with tree.checkout() as folder:
        assert (folder / "a.txt").read_text() == "old"
    assert tree.digest(["**"]) != WorkingTree(repo.path).digest(["**"])
    assert WorkingTree(repo.path).is_dirty()
    assert not folder.exists()
    assert (repo.path / "a.txt").read_text() == "edited"
    assert (repo.path / ".git/index").read_bytes() == index


def test_links_inside_the_repository_are_followed_on_both_sides(repo):
    repo.write({"real/p.md": "text"})
    (repo.path / "folder").symlink_to("real")
    (repo.path / "real/link.md").symlink_to("../folder/p.md")
    for source in both(repo):
        assert source.read("folder/link.md") == b"text"
        assert source.glob("folder/*.md") == ["folder/link.md", "folder/p.md"]
        assert source.select(["real/link.md"]) == {"real/link.md", "real/p.md"}


@pytest.mark.parametrize("target", ["../outside.txt", "ABSOLUTE", ".git/config", "link"])
def test_no_link_or_path_leaves_the_repository(repo, target):
    outside = repo.path.parent / "outside.txt"
    outside.write_text("private")
    target = target.replace("ABSOLUTE", str(outside))
    (repo.path / "link").symlink_to(target)
    for source in both(repo):
        for path in ("link", target, "x/../.GIT/config"):
            with pytest.raises(InputError, match=r"outside|circle"):
                source.read(path)


def test_a_checkout_with_crlf_is_no_change(repo):
    commit = repo.commit({".gitattributes": "* text eol=crlf\n", "app.py": "a\nb\n"})
    repo.write({"app.py": b"a\r\nb\r\n"})
    tree = GitTree(Repository.discover(repo.path), commit)
    assert WorkingTree(repo.path).digest(["**"]) == tree.digest(["**"])


def test_new_files_count_as_they_will_once_committed_but_litter_does_not(repo):
    repo.commit({".gitignore": "*.log\n", "gone.py": ""})
    repo.write({'src/"new".py': "x", "gone.py": None})
    (repo.path / "link").symlink_to("src")
    before = WorkingTree(repo.path).digest(["**"])
    assert before == both(repo)[1].digest(["**"])
    repo.write({"a.log": "", "src/__pycache__/a.pyc": "", "report.md": ""})
    assert WorkingTree(repo.path, [repo.path / "report.md"]).digest(["**"]) == before


def test_an_overlay_replaces_adds_and_removes(repo):
    repo.write({"a": "1", "b": "2", "c": "3"})
    for source in both(repo):
        overlay = Overlay(source, {"a": b"one", "b": None, "d/e": b"new"})
        assert (overlay.read("a"), overlay.exists("b")) == (b"one", False)
        assert overlay.glob("**") == ["a", "c", "d/e"]
        assert Overlay(source, {"a": b"1"}).digest(["**"]) == source.digest(["**"])
        with overlay.checkout() as folder:
            found = {p.name: p.read_text() for p in folder.rglob("*") if p.is_file()}
        assert found == {"a": "one", "c": "3", "e": "new"}
    assert (repo.path / "a").read_text() == "1"


def test_a_giant_file_is_refused_and_the_next_is_still_read(repo):
    repo.write({"big": "x" * 2_000_000, "small": "y"})
    for source in both(repo):
        with pytest.raises(InputError, match="larger than 1 MB"):
            source.read("big", 1024 * 1024)
        assert source.read("small") == b"y"


def test_a_large_file_storage_pointer_is_never_taken_for_the_file(repo):
    name = hashlib.sha256(b"rows").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 4\n"
    repo.write({"cases.csv": pointer})
    working, tree = both(repo)
    with pytest.raises(GitError, match="git lfs fetch"):
        tree.read("cases.csv")
    with pytest.raises(InputError, match="git lfs pull"):
        working.read("cases.csv")
    repo.write({f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}": "rows"})
    assert tree.read("cases.csv") == b"rows"


def test_a_submodule_is_read_at_the_commit_that_each_side_pins(repo, tmp_path):
    library = type(repo)(tmp_path / "library")
    library.commit({"p.md": "old"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "lib")
    tree = both(repo)[1]
    repo.write({"lib/p.md": "new"})
    assert tree.read("lib/p.md") == b"old"
    assert WorkingTree(repo.path).read("lib/p.md") == b"new"


def test_refs_and_tags(repo):
    first = repo.commit()
    for tag in ("v1.9", "v1.10-rc1", "v1.10", "other"):
        repo.git("tag", tag)
    repo.git("switch", "-q", "-c", "topic")
    repo.commit()
    repository = Repository.discover(repo.path)
    assert (repository.default_branch(), repository.current_branch()) == ("main", "topic")
    assert repository.merge_base("HEAD", "main") == first
    assert repository.resolve("--all") is None
    assert (repository.latest_tag("v*"), repository.latest_tag("none*")) == ("v1.10", None)
    repo.git("update-ref", "refs/remotes/origin/stable", first)
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
    assert repository.default_branch() == "origin/stable"


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("release/**", "release/1/x", True),
        ("release/**", "release", False),
        ("release/*", "release/1/x", False),
        ("**/*.py", "a.py", True),
        ("**.py", "a/b.py", True),
        ("a/**/b", "a/b", True),
        ("**/" * 40 + "x", "a/" * 60 + "y", False),
    ],
)
def test_globs(pattern, path, expected):
    assert paths.matches(pattern, path) is expected


@given(st.lists(st.sampled_from(["..", ".", "a", ".git", "", "\\", "b.md"]), max_size=6))
def test_a_joined_path_stays_inside(parts):
    try:
        path = paths.join("sub", "/".join(parts))
    except InputError:
        return
    assert not {"..", ".git"} & set(path.split("/"))
    assert not path.startswith("/")
