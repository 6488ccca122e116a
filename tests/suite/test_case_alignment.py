from hypothesis import given
from hypothesis import strategies as st

from gate.records.answer import Message
from gate.records.case import Case
from gate.records.check import Check
from gate.suite.case_alignment import align_cases

LETTER = st.sampled_from("abc")
CASES = st.lists(
    st.builds(
        Case,
        id=st.sampled_from(["a", "b", "c", "d", "a (base)"]),
        input=LETTER.map(lambda text: (Message("user", text),)),
        category=LETTER,
        vars=st.dictionaries(LETTER, LETTER, max_size=1),
        checks=st.lists(LETTER, min_size=1, max_size=2, unique=True).map(
            lambda texts: tuple(Check(kind="contains", value=text) for text in texts)
        ),
        critical=st.booleans(),
    ),
    min_size=1,
    max_size=4,
    unique_by=lambda case: case.id,
)


def aligned(base, candidate):
    return align_cases(base, candidate, sides_differ=True, used_names=None, own_rules=False)


@given(CASES, CASES)
def test_whatever_the_change_does_the_bases_cases_run_as_they_were(base, candidate):
    result = aligned(base, candidate)
    kept = [case for case in result.cases if not case.added]
    assert len({case.id for case in result.cases}) == len(result.cases)

    def essence(case, variables, category):
        return repr((case.input, case.checks, variables, category))

    ran = [
        essence(c, result.baseline_vars.get(c.id, c.vars), result.categories[c.category][0])
        for c in kept
    ]
    assert sorted(ran) == sorted(essence(case, case.vars, case.category) for case in base)
    assert sum(case.critical for case in kept) >= sum(case.critical for case in base)
    assert not {c.category for c in kept} & {c.category for c in result.cases if c.added}


@given(CASES, st.randoms())
def test_new_ids_in_a_new_order_are_no_change(base, random):
    renamed = [case.model_copy(update={"id": f"new {case.id}"}) for case in base]
    random.shuffle(renamed)
    result = aligned(base, renamed)
    assert not result.loosened and not result.extended and not result.baseline_vars
