import json
from pathlib import Path

from gate.report.outputs import write_reports
from tests.report.results import case, finding, result, suite

# Written by `gate run --json`. Users keep such files, so never edit or regenerate it.
FORMAT_1 = Path(__file__).parent / "stored" / "format-1.json"


def test_a_format_1_result_still_gives_every_report(repo):
    kinds = ("markdown", "html", "junit")
    done = repo.gate("report", FORMAT_1, *(f"--{kind}={kind}.out" for kind in kinds))
    assert done.returncode == 0
    for report in (done.stdout, *((repo.path / f"{kind}.out").read_text() for kind in kinds)):
        for said in ("FAIL", "taxi", "file_claim", "-Round amounts up."):
            assert said in report
    assert repo.gate("report", FORMAT_1, "--exit-code").returncode == 1


def test_parts_are_merged_and_a_lost_one_is_inconclusive(repo):
    whole = {"expected_suites": ("faq", "support")}
    write_reports(result(suite([case("a")], "faq"), **whole), json=repo.path / "faq.json")
    broken = result(suite([case("b", after=0)]), findings=[finding()], **whole)
    write_reports(broken, json=repo.path / "support.json")

    merged = repo.gate("report", "faq.json", "support.json", "--exit-code", "--json", "all.json")
    assert merged.returncode == 1
    assert len(json.loads((repo.path / "all.json").read_text())["suites"]) == 2
    alone = repo.gate("report", "faq.json", "--exit-code")
    assert (alone.returncode, alone.stdout.split()[0]) == (3, "INCONCLUSIVE")


def test_a_file_that_is_not_there_is_named(repo):
    done = repo.gate("report", "gone.json")
    assert done.returncode == 2
    assert "gone.json: Cannot be read" in done.stderr
