"""Tell apart what went wrong with a request: an outage, a wrong setting, or the prompt itself."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from gate.masking import Masker
from gate.records.answer import Fault, FaultKind
from gate.targets.endpoints import Endpoint
from gate.targets.http import NoReply, Reply
from gate.targets.lane import Failure
from gate.targets.wire import Completion, Json, as_object, as_text, read_json

_MOST_QUOTED = 400
_BILLING_CODES = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "enforced_spend_limit_reached",
    "billing_hard_limit_reached",
    "billing_error",
}
_FILTER_CODES = {"content_filter", "content_policy_violation", "invalid_prompt"}
_LENGTH_CODES = {"context_length_exceeded", "string_above_max_length", "exceed_context_size_error"}
_MODEL_CODES = {"model_not_found", "model_decommissioned", "deploymentnotfound", "unknown_model"}
# What an error inside an HTTP 200 stands for, where it names no status.
_STATUS_OF_CODE = {
    "invalid_api_key": 401,
    "authentication_error": 401,
    "permission_error": 403,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "invalid_request_error": 400,
}
_BILLING = re.compile(r"credit balance|usage limits|spend(ing)? limit", re.I)
_WRONG_KEY = re.compile(r"api key (not valid|expired)|(valid|incorrect) api key", re.I)
_FILTERED = re.compile(r"content (management|filtering) policy|was flagged", re.I)
_TOO_LONG = re.compile(
    r"(prompt|input) is too long|maximum context length|input token count.{0,40}exceeds"
    r"|exceeds? (the )?(available )?context (size|length|window|limit)"
    r"|longer than the (maximum model|model's context) length",
    re.I,
)
_NO_MODEL = re.compile(
    r"\bmodel\b.{0,120}(not found|not exist|decommissioned|deprecated|retired|no longer)"
    r"|(unknown|invalid|not a valid|no such) model\b|^model: \S+$|no endpoints found for",
    re.I,
)


@dataclass(frozen=True, slots=True)
class _Error:
    status: int
    codes: frozenset[str]
    message: str


def explain_silence(silence: NoReply, name: str) -> Failure:
    kind: FaultKind = "unreachable" if silence.cause == "unreachable" else "provider"
    verb = "cannot be reached" if kind == "unreachable" else "failed"
    hopeless = silence.cause == "too_big"
    fault = Fault(kind=kind, message=f"{name} {verb}: {silence.detail}.", final=hopeless)
    return Failure(fault, retry=not hopeless, timed_out=silence.cause == "timeout")


def blame_prompt(reply: Reply, masker: Masker) -> Completion | None:
    """The answer that an error amounts to, where the prompt was too long or was filtered."""
    error = _read_error(reply, masker)
    too_long = error.codes & _LENGTH_CODES or _TOO_LONG.search(error.message)
    if error.status == 413 or (too_long and error.status not in (401, 402, 403, 429)):
        return Completion(ending="too_long", detail=error.message, seconds=reply.seconds)
    filtered = error.status in (400, 403) and _FILTERED.search(error.message)
    if filtered or error.codes & _FILTER_CODES:
        return Completion(ending="refused", detail=error.message, seconds=reply.seconds)
    return None


def explain_reply(reply: Reply, name: str, endpoint: Endpoint, masker: Masker) -> Failure:
    error = _read_error(reply, masker)
    said = f"HTTP {reply.status}: {error.message}".rstrip(":. ")
    if lasting := _lasting_cause(error, endpoint):
        kind, problem, advice = lasting
        message = f"{name} {problem} ({said}). {advice}".rstrip()
        return Failure(Fault(kind=kind, message=message, final=True), hits_all=True)
    passing = error.status in (200, 408, 409, 429) or error.status >= 500
    retry = {"true": True, "false": False}.get(reply.headers.get("x-should-retry", ""), passing)
    if error.status == 429:
        fault = Fault(kind="rate_limit", message=f"{name} is rate-limited ({said}).")
        # A request that is larger than a whole minute's allowance will never fit.
        retry = retry and not error.message.startswith("Request too large")
    elif passing or retry:
        fault = Fault(kind="provider", message=f"{name} failed ({said}).")
    else:
        fault = Fault(kind="rejected", message=f"{name} rejected the request ({said}).", final=True)
    return Failure(fault, retry=retry, wait=_asked_wait(reply.headers))


def _lasting_cause(error: _Error, endpoint: Endpoint) -> tuple[FaultKind, str, str] | None:
    """What would fail every other request to this model as well."""
    status, message = error.status, error.message
    if (
        status == 402
        or error.codes & _BILLING_CODES
        or (status == 400 and _BILLING.search(message))
    ):
        return "quota", "has no quota or credit left", "Check the account's billing."
    if error.codes & _MODEL_CODES or (status in (400, 404, 410) and _NO_MODEL.search(message)):
        return "unknown_model", "is not a model that the provider knows", ""
    if status in (401, 403) or (status == 400 and _WRONG_KEY.search(message)):
        return "credentials", "refused the credentials", endpoint.key_advice
    if 300 <= status < 400:
        return "unreachable", "redirects elsewhere", "Redirects are not followed: check the URL."
    if status in (404, 405, 407):
        return "unreachable", "does not serve this API", "Check the URL."
    return None


def _read_error(reply: Reply, masker: Masker) -> _Error:
    document = read_json(reply.body)
    error = _find_error(document)
    named = (
        error.get("code"),
        error.get("type"),
        as_object(error.get("details")).get("error_code"),
    )
    codes = [code.lower() for code in named if isinstance(code, str)]
    message = as_text(error.get("message") or error.get("detail"))
    if not message:
        message = reply.body.decode(errors="replace")
        message = f"not a usable reply: {message}" if reply.status == 200 else message
    status = reply.status
    if 200 <= status < 300:
        implied = next((_STATUS_OF_CODE[code] for code in codes if code in _STATUS_OF_CODE), 200)
        code = error.get("code")
        status = code if isinstance(code, int) and 400 <= code < 600 else implied
    # Masked before it is cut, or half a key would be left.
    quoted = " ".join(masker.mask(message)[: 4 * _MOST_QUOTED].split())[:_MOST_QUOTED]
    return _Error(status, frozenset(codes), quoted.encode(errors="replace").decode())


def _find_error(document: Any) -> Json:
    # Gemini wraps its error in a list; OpenRouter may put it in the choice.
    outer = as_object(document[0] if isinstance(document, list) and document else document)
    if not outer.get("error") and isinstance(outer.get("choices"), list):
        return _find_error(outer["choices"])
    error = outer.get("error") or outer
    return {"message": error} if isinstance(error, str) else as_object(error)


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
