"""A posterior over which units of a change do the harm, and the test that would tell most.

A rule says which mixtures harm a case: those with one unit, with either of two, with both of two,
all of them, or none. An explanation gives every case the same rule, or splits the cases between
two units.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gate.workflows.blame.rates import Floats, Rates

Flags = NDArray[np.bool_]
Kind = Literal["one", "either", "both", "elsewhere", "nowhere"]

_PRIOR = {"one": 0.72, "either": 0.04, "both": 0.08, "elsewhere": 0.03, "nowhere": 0.03}
_PRIOR_OF_SPLIT = 0.1
_WEIGHT_OF_FIRST_RATES = 10.0


@dataclass(frozen=True)
class Explanation:
    kind: Kind
    units: tuple[int, ...]
    chance: float


class Belief:
    def __init__(self, units: int, rates: Rates) -> None:
        self._units = units
        self._first, self._second = np.triu_indices(units, 1)
        pairs = list(zip(self._first.tolist(), self._second.tolist(), strict=True))
        members: dict[Kind, list[tuple[int, ...]]] = {
            "one": [(unit,) for unit in range(units)],
            "either": [*pairs],
            "both": [*pairs],
            "elsewhere": [()],
            "nowhere": [()],
        }
        self._rules = [(kind, each) for kind, all_ in members.items() for each in all_]
        self._log_prior = np.log(
            [_PRIOR[kind] / len(members[kind]) for kind, _ in self._rules]
            + [_PRIOR_OF_SPLIT / len(pairs) for _ in pairs]
        )
        # For each split, the three rules that one of its cases may follow.
        self._split_rules = np.stack([self._first, self._second, units + np.arange(len(pairs))])
        self._log_likelihood = np.zeros((len(rates.healthy), len(self._rules)))
        # Each rule learns each case's two rates from its own reading of the answers.
        start = np.stack([rates.healthy, rates.harmed])[:, :, None]
        self._answers = np.full((2, *self._log_likelihood.shape), _WEIGHT_OF_FIRST_RATES)
        self._good = start * self._answers
        self._update()

    def observe(self, outcomes: list[tuple[Flags, int, bool]]) -> None:
        """Each is the units applied, the case, and whether its answer was good."""
        for applied, case, good in outcomes:
            harms = self._harms(applied[None])[0]
            cells = harms.astype(int), case, np.arange(len(harms))
            chance = self._good[cells] / self._answers[cells]
            self._log_likelihood[case] += np.log(chance if good else 1 - chance)
            self._good[cells] += good
            self._answers[cells] += 1
        self._update()

    def best(self) -> Explanation:
        rule = int(self._posterior.argmax())
        return Explanation(*self._rules[rule], float(self._posterior[rule]))

    def surest_unit(self) -> Explanation:
        """The unit likeliest to harm by itself, whether or not another one does too."""
        chances = self.suspicion().copy()
        in_pairs = self._posterior[self._units :][: len(self._first)]
        for members in (self._first, self._second):
            np.add.at(chances, members, in_pairs)
        return Explanation("one", (int(chances.argmax()),), float(chances.max()))

    def chance_of_harm(self, mixtures: Flags) -> Floats:
        """Mixtures by cases."""
        return np.asarray(self._harms(mixtures) @ self._rule_of_case.T).clip(0, 1)

    def information(self, mixtures: Flags) -> Floats:
        """The bits that one answer would tell, for mixtures by cases."""
        harm, rates = self.chance_of_harm(mixtures), self.rates
        expected = _entropy(harm * rates.harmed + (1 - harm) * rates.healthy)
        return expected - harm * _entropy(rates.harmed) - (1 - harm) * _entropy(rates.healthy)

    def suspicion(self) -> Floats:
        """Each unit's chance of harming alone."""
        return self._posterior[: self._units]

    def _harms(self, mixtures: Flags) -> Flags:
        first, second = mixtures[:, self._first], mixtures[:, self._second]
        always = np.ones((len(mixtures), 1), bool)
        return np.hstack([mixtures, first | second, first & second, always, ~always])

    def _update(self) -> None:
        self._log_likelihood -= self._log_likelihood.max(axis=1, keepdims=True)
        in_split = np.exp(self._log_likelihood[:, self._split_rules].clip(-700))
        fits = [self._log_likelihood.sum(axis=0), np.log(in_split.mean(axis=1)).sum(axis=0)]
        log_posterior = self._log_prior + np.concatenate(fits)
        posterior = np.exp(log_posterior - log_posterior.max())
        shared, splits = np.split(posterior / posterior.sum(), [len(self._rules)])
        self._rule_of_case = np.tile(shared, (len(in_split), 1))
        follows = in_split / in_split.sum(axis=1, keepdims=True)
        np.add.at(self._rule_of_case.T, self._split_rules, np.moveaxis(splits * follows, 0, -1))
        self.rates = Rates(*(self._good / self._answers * self._rule_of_case).sum(axis=2))
        # A split that gives all cases to one unit blames that one; any other blames both.
        one_sided = follows[:, :2].prod(axis=0)
        blamed = np.vstack([one_sided, 1 - one_sided.sum(axis=0)])
        np.add.at(shared, self._split_rules, splits * blamed)
        self._posterior = shared


def _entropy(chance: Floats) -> Floats:
    return -chance * np.log2(chance) - (1 - chance) * np.log2(1 - chance)
