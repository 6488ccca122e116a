"""What a change may choose in a run that holds secrets on its behalf: its files are data only."""

from collections.abc import Iterable
from dataclasses import replace

from gate.records.case import Case
from gate.records.check import Check
from gate.records.policy import Policy
from gate.records.target import ModelSpec
from gate.suite.case_alignment import check_identity
from gate.suite.check_syntax import runs_code
from gate.suite.problems import quoted
from gate.suite.project import Project, Suite, watched
from gate.suite.variant import Variant

# Parameters that shape an answer. Any other might name a server, a header or code to load.
_PLAIN_PARAMETERS = frozenset(
    {
        *("temperature", "top_p", "top_k", "min_p", "seed", "stop", "stop_sequences", "do_sample"),
        *("max_tokens", "max_completion_tokens", "max_new_tokens", "logit_bias", "verbosity"),
        *("frequency_penalty", "presence_penalty", "repetition_penalty", "reasoning_effort"),
        *("thinking", "response_format", "output_config", "tool_choice", "parallel_tool_calls"),
    }
)


class Untrusted(Exception):
    """The suite needs something that the change may not choose. Its text says what."""


class Trust:
    def __init__(self, base: Project | None) -> None:
        self.source = base.source if base else None
        self._suites = list(base.suites.values()) if base else []
        self._models = [
            model
            for suite in self._suites
            for model in (suite.config.model, suite.config.judge, suite.config.embedder)
            if model
        ]

    def model(self, wanted: ModelSpec, own: ModelSpec | None) -> ModelSpec:
        """The change's model and parameters, at an endpoint and with a key of the base's."""
        known = [model for model in (own, *self._models) if model]
        endpoint = next((model for model in known if _endpoint(model) == _endpoint(wanted)), own)
        if endpoint is None or endpoint.provider != wanted.provider:
            raise Untrusted("an endpoint or a key that the base does not name")
        alike = [model for model in known if _endpoint(model) == _endpoint(endpoint)]
        same = next((model for model in alike if model.name == wanted.name), None)
        if same is None and wanted.provider == "local":
            raise Untrusted("a local model that the base does not name")
        for name, value in wanted.params.items():
            if name not in _PLAIN_PARAMETERS and not any(
                name in model.params and model.params[name] == value for model in alike
            ):
                raise Untrusted(f"the parameter {quoted(name)}, which the base does not set")
        price = same.price if same else None
        return endpoint.model_copy(
            update={"name": wanted.name, "params": wanted.params, "price": price}
        )

    def variant(self, candidate: Suite, base: Suite | None) -> Variant:
        variant = candidate.variant
        if variant.model:
            variant = replace(
                variant, model=self.model(variant.model, base.config.model if base else None)
            )
        if not (variant.program or variant.mcp_servers):
            return variant
        if base is None or not _same_code(base, candidate):
            raise Untrusted("the change's own code or servers")
        # The prompt is in memory already; whatever is started comes from the base's files.
        return replace(variant, source=base.variant.source, code_digest=base.variant.code_digest)

    def policy(self, policy: Policy, base: Suite | None) -> Policy:
        models = {
            role: self.model(model, getattr(base.policy, role) if base else None)
            for role in ("judge", "embedder")
            if (model := getattr(policy, role))
        }
        return policy.model_copy(update=models)

    def refuse_new_code(self, cases: Iterable[Case], policy: Policy) -> None:
        wanted = code_checks(cases, policy)
        if wanted:
            known = {
                check_identity(check)
                for suite in self._suites
                for check in code_checks(suite.cases, suite.policy)
            }
            if any(check_identity(check) not in known for check in wanted):
                raise Untrusted("the code of a check that the base does not have")


def code_checks(cases: Iterable[Case], policy: Policy) -> list[Check]:
    checks = (check for group in (policy.red_lines, *(c.checks for c in cases)) for check in group)
    return list({id(check): check for check in checks if runs_code(check)}.values())


def _endpoint(model: ModelSpec) -> tuple[str, str | None, str | None]:
    return model.provider, model.base_url, model.api_key_env


def _data_files(suite: Suite) -> set[str]:
    prompt = suite.variant.prompt
    texts = [path for path in (prompt.files if prompt else ()) if not path.endswith(".py")]
    return {suite.config_file.path, *suite.dataset_files, *texts}


def _same_code(base: Suite, candidate: Suite) -> bool:
    old, new = base.variant, candidate.variant
    if (old.program, old.mcp_servers) != (new.program, new.mcp_servers):
        return False
    if new.program:
        # A program may read its prompt from its checkout, or render it with no sandbox.
        return old.digest == new.digest
    if not base.config.runs_code:
        return True
    patterns = watched(base.config, old.source, old.directory)
    # The change cannot pass off one of the base's files as data by naming it as its prompt.
    data = _data_files(base) | (_data_files(candidate) - old.source.files.keys())
    old_ids, new_ids = (
        source.blob_ids(source.select(patterns) - data) for source in (old.source, new.source)
    )
    return old_ids == new_ids
