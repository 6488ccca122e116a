"""While an alert is open: propose a patch at most once a day, and test one at most once a week."""

import asyncio
from collections.abc import Iterator

from gate.digest import digest
from gate.errors import GateError
from gate.monitor.alerts.delivery import Dispatcher
from gate.monitor.alerts.notices import suggestion_notice
from gate.monitor.alerts.wording import describe_signal
from gate.monitor.scoring import explain_fault
from gate.monitor.store.alerts import Alert, load_alerts
from gate.monitor.store.database import Store
from gate.monitor.store.scores import Judged, latest_judged
from gate.monitor.store.suggestions import (
    Suggestion,
    delete_suggestion,
    load_suggestions,
    save_suggestion,
)
from gate.monitor.suggestions.bake_off import run_bake_off, summarize_bake_off
from gate.monitor.suggestions.patching import make_patch
from gate.monitor.suggestions.proposal import proposal_request, read_edit
from gate.monitor.times import DAY, WEEK
from gate.monitor.watched import Watched
from gate.monitor.workspace import Workspace
from gate.records.answer import Answer, Fault, Request
from gate.records.monitor_history import Patch
from gate.records.target import ModelSpec
from gate.report.markdown import render_markdown
from gate.suite.prompts import Prompt

_RECENT, _BEST_SHOWN, _WORST_SHOWN, _WORST_TESTED = 60, 3, 5, 12


class SuggestionLoop:
    """Each turn is claimed in the store before it is paid for, so workers never both take it."""

    def __init__(
        self, workspace: Workspace, store: Store, watched: Watched, dispatcher: Dispatcher
    ) -> None:
        self._workspace, self._store, self._dispatcher = workspace, store, dispatcher
        self._watched, self._suite, self._now = watched, watched.suite, workspace.now

    def run(self) -> Iterator[str]:
        """Yields a line for each thing that was done, or could not be."""
        watch, variant = self._watched.watch, self._suite.variant
        model = watch.suggester or self._suite.policy.judge or variant.model
        if not (watch.suggest and variant.prompt and model):
            return
        with self._store.reading() as connection:
            alerts = [a for a in load_alerts(connection, self._suite.name) if a.is_open]
            recent = latest_judged(connection, alerts[-1].track_id, _RECENT) if alerts else []
        if not recent:
            return
        recent.sort(key=lambda judged: judged.score.value)
        try:
            yield from self._propose(alerts[-1], recent, variant.prompt, model)
            yield from self._test(alerts[-1], recent, variant.prompt)
        except GateError as error:
            yield f"No patch could be tested for {self._suite.name}: {error}"

    def _propose(
        self, alert: Alert, recent: list[Judged], prompt: Prompt, model: ModelSpec
    ) -> Iterator[str]:
        if not (suggestion := self._claim_proposal(alert, recent, digest(prompt.files))):
            return
        worst = recent[:_WORST_SHOWN]
        drift = [describe_signal(signal) for signal in alert.reading.signals]
        best = recent[_WORST_SHOWN:][-_BEST_SHOWN:]
        reply = asyncio.run(self._ask(model, proposal_request(prompt, drift, best, worst)))
        if isinstance(reply, Fault):
            with self._store.writing() as connection:
                delete_suggestion(connection, suggestion)
            reason = explain_fault(self._workspace, reply)
            yield f"No patch was proposed for {self._suite.name}: {reason}"
            return
        try:
            patch = make_patch(self._workspace.project, self._suite, prompt, read_edit(reply.text))
        except ValueError as error:
            yield f"The patch proposed for {self._suite.name} was dropped: {error}."
            return
        suggestion.patch = patch.model_copy(update={"shown": tuple(each.name for each in worst)})
        self._save(suggestion)
        yield f"Read the patch for {self._suite.name} with: gate monitor suggestion {suggestion.id}"

    def _claim_proposal(self, alert: Alert, recent: list[Judged], prompt: str) -> Suggestion | None:
        with self._store.writing() as connection:
            earlier = load_suggestions(connection, self._suite.name)
            last = max((each.proposed_at for each in earlier), default=0)
            a_cure_is_waiting = any(
                each.bake_off.outcome == "better"
                for each in earlier
                if each.bake_off and (each.alert_id, each.prompt_digest) == (alert.id, prompt)
            )
            nothing_is_new = (
                earlier
                and earlier[-1].alert_id == alert.id
                and (max(judged.time for judged in recent) <= last)
            )
            if self._now - last < DAY or a_cure_is_waiting or nothing_is_new:
                return None
            claimed = Suggestion(
                suite=self._suite.name,
                alert_id=alert.id,
                proposed_at=self._now,
                prompt_digest=prompt,
            )
            save_suggestion(connection, claimed)
            return claimed

    async def _ask(self, model: ModelSpec, request: Request) -> Answer | Fault:
        async with self._workspace.open_caller() as caller:
            return await caller.call(model, request, label="suggestion", account="suggestion")

    def _test(self, alert: Alert, recent: list[Judged], prompt: Prompt) -> Iterator[str]:
        if not (claimed := self._claim_test(alert, digest(prompt.files))):
            return
        suggestion, patch = claimed
        too_low = alert.reading.baseline - self._watched.watch.drift.warning / 2
        bad = [j for j in recent if j.name not in patch.shown and j.score.value < too_low]
        has_run = False
        try:
            result = run_bake_off(self._workspace, self._watched, patch, bad[:_WORST_TESTED])
            has_run = any(sample.score for suite in result.suites for sample in suite.samples)
        finally:
            if not has_run:
                # An outage does not use up the week's test.
                suggestion.tested_at = None
                self._save(suggestion)
        if not has_run:
            fault = next((s.fault for suite in result.suites for s in suite.samples), None)
            reason = explain_fault(self._workspace, fault) if fault else result.reason
            yield f"Patch {suggestion.id} could not be tested: {reason}"
            return
        suggestion.bake_off = summarize_bake_off(result)
        suggestion.report = render_markdown(result)
        include_text = self._workspace.config.alerts.include_text
        notice = suggestion_notice(suggestion, suggestion.bake_off, include_text=include_text)
        with self._store.writing() as connection:
            save_suggestion(connection, suggestion)
            self._dispatcher.queue(connection, notice)

    def _claim_test(self, alert: Alert, prompt: str) -> tuple[Suggestion, Patch] | None:
        with self._store.writing() as connection:
            earlier = load_suggestions(connection, self._suite.name)
            if any(each.tested_at and self._now - each.tested_at < WEEK for each in earlier):
                return None
            for each in reversed(earlier):
                applies = (each.alert_id, each.prompt_digest) == (alert.id, prompt)
                if each.patch and applies and not each.tested_at:
                    each.tested_at = self._now
                    save_suggestion(connection, each)
                    return each, each.patch
        return None

    def _save(self, suggestion: Suggestion) -> None:
        with self._store.writing() as connection:
            save_suggestion(connection, suggestion)
