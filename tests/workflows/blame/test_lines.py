from hypothesis import given
from hypothesis import strategies as st

from gate.workflows.blame.lines import line_hunks, split_lines, take_back

LINES = st.sampled_from(["", "a", "Be kind.", "Be very kind.", "Refunds take 5 days.", "退款"])
TEXTS = st.lists(LINES, max_size=12).map(lambda lines: "".join(f"{line}\n" for line in lines))


@given(TEXTS, TEXTS)
def test_taking_back_all_edits_gives_the_old_text_and_none_the_new(old, new):
    edits = [edit for hunk in line_hunks("f", old, new) for edit in hunk]
    assert take_back(new, edits) == old
    assert take_back(new, []) == new


@given(TEXTS, TEXTS, st.randoms(use_true_random=False))
def test_any_choice_of_edits_moves_exactly_its_own_lines(old, new, random):
    edits = [e for hunk in line_hunks("f", old, new) for e in hunk if random.random() < 0.5]
    mixed = split_lines(take_back(new, edits)) + [e.new for e in edits if e.new is not None]
    assert sorted(mixed) == sorted(split_lines(new) + [e.old for e in edits if e.old is not None])
