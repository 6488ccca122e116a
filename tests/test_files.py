from pathlib import Path

import pytest

from gate.errors import GateError
from gate.files import write_whole


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    resource = pytest.importorskip("resource")
    path, limits = tmp_path / "result.json", resource.getrlimit(resource.RLIMIT_FSIZE)
    write_whole(path, "old")
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(GateError, match=r"result\.json"):
            write_whole(path, "new" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [(path.name, "old")]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named():
    with pytest.raises(GateError, match="No space left"):
        write_whole(Path("/dev/full"), "text")
