"""The stricter of the base's and the change's settings, and each way in which the change's are
looser. A loosening is the rest of a sentence that starts "The change"."""

from collections.abc import Mapping

from gate.records.policy import Caps, Policy, Thresholds
from gate.records.target import ModelSpec
from gate.suite.case_alignment import missing_checks
from gate.suite.check_syntax import describe
from gate.suite.config import Config, PromptRules, SignOff
from gate.suite.problems import quoted

_RISK_ORDER = (None, "B", "A", "S")


def align_policy(
    base: Policy, candidate: Policy, categories: Mapping[str, tuple[str | None, str]]
) -> tuple[Policy, list[str]]:
    thresholds, loosenings = _thresholds(base.thresholds, candidate.thresholds, categories)
    risk = max(base.risk, candidate.risk, key=_RISK_ORDER.index)
    if risk != candidate.risk:
        loosenings.append(f"lowers the risk from {base.risk} to {candidate.risk or 'none'}")
    floor = max((f for f in (base.floor, candidate.floor) if f is not None), default=None)
    if (floor or 0) > (candidate.floor or 0):
        loosenings.append(f"lowers the floor from {floor:g} to {candidate.floor or 0:g}")
    for check in missing_checks(base.red_lines, candidate.red_lines):
        loosenings.append(f"removes or edits the red line: {describe(check).rstrip('.')}")
    policy = Policy(
        thresholds=thresholds,
        risk=risk,
        floor=floor,
        red_lines=(*base.red_lines, *missing_checks(candidate.red_lines, base.red_lines)),
        judge=_scoring_model("judge", base.judge, candidate.judge, loosenings),
        embedder=_scoring_model("embedder", base.embedder, candidate.embedder, loosenings),
    )
    return policy, loosenings


def _thresholds(
    base: Thresholds, candidate: Thresholds, categories: Mapping[str, tuple[str | None, str]]
) -> tuple[Thresholds, list[str]]:
    loosenings = [
        f"raises the {name} threshold from {old:g} to {new:g}"
        for name in ("overall", "category")
        if (new := getattr(candidate, name)) > (old := getattr(base, name))
    ]
    usual, special = min(base.category, candidate.category), {}
    for name, (origin, own) in categories.items():
        old, new = base.of(origin or own), candidate.of(own)
        if new > old and (origin in base.categories or own in candidate.categories):
            loosenings.append(f"raises the threshold of {quoted(own)} from {old:g} to {new:g}")
        if min(old, new) != usual or origin in base.categories:
            special[name] = min(old, new)
    # Asking for a test across cases as well turns some failures into conditional passes.
    evidence = base.evidence if base.evidence == candidate.evidence else "within_cases"
    if evidence != candidate.evidence:
        loosenings.append("asks for evidence across cases before a drop fails")
    overall = min(base.overall, candidate.overall)
    merged = Thresholds(overall=overall, category=usual, categories=special, evidence=evidence)
    return merged, list(dict.fromkeys(loosenings))


def _scoring_model(
    role: str, base: ModelSpec | None, candidate: ModelSpec | None, loosenings: list[str]
) -> ModelSpec | None:
    if base is None:
        return candidate
    if candidate is None:
        loosenings.append(f"removes the {role} {quoted(base.name)}")
    elif (base.provider, base.name) != (candidate.provider, candidate.name):
        loosenings.append(f"swaps the {role} {quoted(base.name)} for {quoted(candidate.name)}")
    elif (base.base_url, base.params) != (candidate.base_url, candidate.params):
        loosenings.append(f"changes the endpoint or the parameters of the {role}")
    else:
        return base.model_copy(update={"api_key_env": candidate.api_key_env})
    return base


def dropped_phrases(base: PromptRules, candidate: PromptRules) -> list[str]:
    return [
        f"drops the rule that the prompt {rule.replace('_', ' ')} {quoted(phrase)}"
        for rule in ("must_contain", "must_not_contain")
        for phrase in getattr(base, rule)
        if phrase not in getattr(candidate, rule)
    ]


def align_settings(base: Config, candidate: Config) -> tuple[Config, list[str]]:
    loosenings = [
        f"removes {quoted(pattern)} from the release branches"
        for pattern in base.release_branches
        if pattern not in candidate.release_branches
    ]
    if base.enforce and not candidate.enforce:
        loosenings.append("sets `enforce: false`")
    if base.anchor and candidate.anchor != base.anchor:
        loosenings.append(f"removes or replaces the anchor {quoted(base.anchor)}")
    other_person = base.sign_off.require_other_person or candidate.sign_off.require_other_person
    if other_person != candidate.sign_off.require_other_person:
        loosenings.append("lets an author sign off their own change")
    caps = {}
    for name in Caps.model_fields:
        old, new = getattr(base.caps, name), getattr(candidate.caps, name)
        # A lower cap can end the sampling before a drop is confirmed.
        lower = new is not None and (old is None or new < old)
        caps[name] = old if lower else new
        if lower:
            loosenings.append(f"lowers the cap on {name} to {new:g}")
    update = {
        "enforce": base.enforce or candidate.enforce,
        "release_branches": tuple(
            dict.fromkeys(base.release_branches + candidate.release_branches)
        ),
        "anchor": base.anchor or candidate.anchor,
        "sign_off": SignOff(require_other_person=other_person),
        "caps": Caps(**caps),
    }
    return candidate.model_copy(update=update), loosenings
