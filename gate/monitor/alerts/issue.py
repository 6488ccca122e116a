"""A GitHub issue for each alert; what follows goes into its comments."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any
from urllib.parse import quote

from gate.github.client import GitHubError, Rest, connect
from gate.monitor.alerts.channel import NotDelivered, required, subject
from gate.records.monitor import GitHubAlerts
from gate.records.monitor_history import Notice
from gate.report.environment import markdown_environment
from gate.report.escaping import unlinked

# How far back an alert's issue is looked for, among issues and pull requests, newest first.
_MOST_SEARCHED = 1000


class Issues:
    def __init__(self, settings: GitHubAlerts, environ: Mapping[str, str], store_name: str) -> None:
        self._settings, self._environ, self._store_name = settings, environ, store_name

    def send(self, notice: Notice, reference: str) -> None:
        repository = self._settings.repository or required(self._environ, "GITHUB_REPOSITORY")
        rest = Rest(connect(self._environ, required(self._environ, self._settings.token_env)))
        try:
            self._post(rest, f"/repos/{repository}/issues", notice, reference)
        except GitHubError as error:
            hint = " The token needs `issues: write`" if error.status in (403, 404) else ""
            raise NotDelivered(f"{error}{hint}".rstrip(".")) from None

    def _post(self, rest: Rest, issues: str, notice: Notice, reference: str) -> None:
        # Marks let a retry find what an earlier attempt did post.
        alert_mark = f"<!-- gate-alert {self._store_name}-{notice.alert_id} -->"
        notice_mark = f"<!-- gate-notice {reference} -->"
        template = markdown_environment("gate.monitor").get_template("notice.md.j2")
        link = quote(notice.link, safe=":/?#=&%+@,;~")
        body = f"{notice_mark}\n\n{template.render(notice=notice, subject=subject(notice))}"
        body += f"\n<{link}>\n" if "://" in link else ""

        def find_issue() -> Any:
            return _marked(islice(rest.pages(issues, state="all"), _MOST_SEARCHED), alert_mark)

        title = unlinked(subject(notice))
        if not (issue := find_issue()):
            if notice.kind != "recovery":
                labels = list(self._settings.labels)
                new = {"title": title, "body": f"{alert_mark}\n{body}", "labels": labels}
                rest.create(issues, new, find_issue)
            return
        path = f"{issues}/{issue['number']}"

        def find_comment() -> Any:
            return _marked(rest.pages(f"{path}/comments"), notice_mark)

        if notice_mark not in issue["body"] and not find_comment():
            rest.create(f"{path}/comments", {"body": body}, find_comment)
        if notice.kind == "alert":
            rest.patch(path, {"state": "open", "title": title})
        elif notice.kind == "recovery":
            rest.patch(path, {"state": "closed"})


def _marked(items: Iterable[Any], mark: str) -> Any:
    return next((item for item in items if (item.get("body") or "").startswith(mark)), None)
