"""What the gate asks of one repository on GitHub."""

from collections.abc import Mapping
from urllib.parse import quote

from gate.github.client import GitHubError, Rest
from gate.github.payloads import CheckRun, Comment, Pull, User


class Api:
    def __init__(self, rest: Rest, repository: str) -> None:
        self.rest = rest
        self.repository = repository
        self._root = f"/repos/{repository}"

    def login(self) -> str | None:
        """Who a personal token belongs to. GitHub refuses to tell an app's token."""
        try:
            return User.model_validate(self.rest.get("/user")).login
        except GitHubError:
            return None

    def can_write(self, login: str) -> bool:
        try:
            reply = self.rest.get(f"{self._root}/collaborators/{quote(login, safe='')}/permission")
        except GitHubError as error:
            if error.status == 404:
                return False
            raise
        return reply["permission"] in ("admin", "write")

    def pull(self, number: int) -> Pull:
        return Pull.model_validate(self.rest.get(f"{self._root}/pulls/{number}"))

    def open_pulls(self, owner: str, branch: str) -> list[Pull]:
        found = self.rest.pages(f"{self._root}/pulls", state="open", head=f"{owner}:{branch}")
        return [Pull.model_validate(pull) for pull in found]

    def pull_merged_as(self, commit: str) -> Pull | None:
        pulls = map(Pull.model_validate, self.rest.pages(f"{self._root}/commits/{commit}/pulls"))
        return next((pull for pull in pulls if pull.merge_commit_sha == commit), None)

    def merge_base(self, first: str, second: str) -> str:
        span = quote(f"{first}...{second}")
        reply = self.rest.get(f"{self._root}/compare/{span}", per_page=1)
        return str(reply["merge_base_commit"]["sha"])

    def comments(self, number: int) -> list[Comment]:
        found = self.rest.pages(f"{self._root}/issues/{number}/comments")
        return [Comment.model_validate(comment) for comment in found]

    def was_edited(self, comment: Comment) -> bool:
        """In doubt, it was."""
        if comment.updated_at == comment.created_at:
            return False
        # GitHub also moves `updated_at` without an edit, and only GraphQL tells the two apart.
        query = "query($id: ID!) { node(id: $id) { ... on IssueComment { lastEditedAt } } }"
        try:
            reply = self.rest.graphql(query, id=comment.node_id)
        except GitHubError:
            return True
        return bool((reply.get("data") or {}).get("node") != {"lastEditedAt": None})

    def add_comment(self, number: int, body: str) -> None:
        def find() -> bool:
            return any(comment.body.strip() == body.strip() for comment in self.comments(number))

        self.rest.create(f"{self._root}/issues/{number}/comments", {"body": body}, find)

    def edit_comment(self, comment_id: int, body: str) -> None:
        self.rest.patch(f"{self._root}/issues/comments/{comment_id}", {"body": body})

    def check(self, check_id: int) -> CheckRun:
        return CheckRun.model_validate(self.rest.get(f"{self._root}/check-runs/{check_id}"))

    def checks(self, commit: str, name: str) -> list[CheckRun]:
        """Every check run of that name on the commit, oldest first."""
        path = f"{self._root}/commits/{commit}/check-runs"
        found = self.rest.pages(path, key="check_runs", check_name=name, filter="all")
        return sorted(map(CheckRun.model_validate, found), key=lambda check: check.id)

    def add_check(
        self, commit: str, name: str, external_id: str, fields: Mapping[str, object]
    ) -> CheckRun:
        def find() -> CheckRun | None:
            return next(
                (c for c in self.checks(commit, name) if c.external_id == external_id), None
            )

        body = {"name": name, "head_sha": commit, "external_id": external_id, **fields}
        return CheckRun.model_validate(self.rest.create(f"{self._root}/check-runs", body, find))

    def edit_check(self, check_id: int, fields: Mapping[str, object]) -> None:
        self.rest.patch(f"{self._root}/check-runs/{check_id}", fields)
