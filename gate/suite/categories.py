"""Categories that differ only in letter case or spaces are one, under its first spelling."""

from collections.abc import Iterable, Iterator

from gate.records.case import Case
from gate.records.policy import Thresholds
from gate.suite.values import name_key


def one_spelling_each(cases: Iterable[Case]) -> Iterator[Case]:
    spellings: dict[str, str] = {}
    for case in cases:
        category = spellings.setdefault(name_key(case.category), case.category)
        yield case if category == case.category else case.model_copy(update={"category": category})


def spelled_as_cases(thresholds: Thresholds, cases: Iterable[Case]) -> Thresholds:
    """A category that no case is in keeps the name that it was given."""
    spellings = {name_key(name): name for name in {case.category for case in cases}}
    categories = {
        spellings.get(name_key(name), name): value for name, value in thresholds.categories.items()
    }
    return thresholds.model_copy(update={"categories": categories})
