from gate.suite.coverage import measure_coverage
from tests.support.projects import with_case

PROMPT = """\
# Support
## Refunds
Within 30 days.
### Gifts
Store credit.
```
# Not a heading
```
## Tone
Be kind.
<examples>
<example>
Hi
</example>
</examples>
"""


def test_coverage_names_changed_sections_that_no_case_covers(aligned):
    base = {"prompt.md": PROMPT} | with_case(0, covers="refunds")
    edited = PROMPT.replace("30", "14").replace("kind", "curt")
    (pair,) = aligned(base, {"prompt.md": edited}).suites
    coverage = measure_coverage(pair, "quick")
    assert (coverage.covered, coverage.uncovered) == (("Refunds", "Gifts"), ("Tone", "examples"))
    assert coverage.changed_uncovered == ("Tone",)
    assert (coverage.aim, measure_coverage(pair, "standard").aim) == (0.4, 0.7)


def test_a_removed_section_is_a_change(aligned):
    base = {"prompt.md": PROMPT} | with_case(0, covers="refunds")
    (pair,) = aligned(base, {"prompt.md": PROMPT.replace("## Tone\nBe kind.\n", "")}).suites
    assert measure_coverage(pair, "quick").changed_uncovered == ("Tone (removed)",)


def test_there_is_none_until_a_case_names_a_section(aligned):
    assert measure_coverage(aligned({}, {"prompt.md": PROMPT}).suites[0], "quick") is None
