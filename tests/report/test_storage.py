import json

import pytest

from gate.errors import InputError
from gate.report.outputs import write_reports
from gate.report.storage import dump_result, load_result
from tests.report.rendering import ALL_AT_ONCE, saying
from tests.report.results import failing


def test_a_result_comes_back_as_it_was(tmp_path):
    result = saying(ALL_AT_ONCE)
    write_reports(result, json=tmp_path / "r.json")
    assert load_result(tmp_path / "r.json") == result
    stored = json.loads(dump_result(result))
    assert (stored["format_version"], stored["verdict"]) == (1, "fail")


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"indent": 0, "separators": (",", ":")}])
def test_it_still_loads_after_another_tool_rewrote_it(tmp_path, layout):
    result = saying(ALL_AT_ONCE)
    (tmp_path / "r.json").write_text(json.dumps(json.loads(dump_result(result)), **layout))
    assert load_result(tmp_path / "r.json") == result


def test_half_an_emoji_stops_no_report(tmp_path):
    paths = {kind: tmp_path / kind for kind in ("json", "markdown", "html", "junit")}
    write_reports(saying("cut \ud83d"), **paths)
    assert load_result(paths["json"]).reason == "cut ?"
    assert all("cut " in path.read_text() for path in paths.values())


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "damaged"),
        (dump_result(failing())[:500], "damaged"),
        (dump_result(failing())[:-700], "damaged"),
        (b'{"results": []}', "Not a result"),
        (b"[" * 100_000, "damaged"),
        (b'{"format_version": 2, "more": 1}', "format 2, which this release cannot read. Upgrade"),
        (dump_result(failing()).replace(b'"id":"late-return"', b'"id":"other"'), "damaged"),
    ],
    ids=range(7),
)
def test_another_file_is_refused_by_name(tmp_path, content, said):
    (tmp_path / "r.json").write_bytes(content)
    with pytest.raises(InputError, match=said) as refusal:
        load_result(tmp_path / "r.json")
    assert refusal.value.file.endswith("r.json")
