"""The parts of GitHub's events and replies that the gate reads."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

# Commit ids are handed to git, where other text could pass for an option.
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]

DEPENDABOT = "dependabot[bot]"


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class User(Payload):
    login: str = ""
    type: str = "User"


class Repo(Payload):
    full_name: str = ""
    default_branch: str = ""


class Branch(Payload):
    ref: str
    sha: Sha
    # None once a fork is deleted.
    repo: Repo | None = None


class Pull(Payload):
    number: int
    state: str = "open"
    user: User | None = None
    base: Branch
    head: Branch
    merge_commit_sha: str | None = None

    @property
    def author(self) -> str:
        return self.user.login if self.user else ""

    def is_fork_of(self, repository: str) -> bool:
        return self.head.repo is None or self.head.repo.full_name.lower() != repository.lower()


class Comment(Payload):
    id: int
    node_id: str = ""
    body: str = ""
    user: User | None = None
    created_at: str = ""
    updated_at: str = ""
    html_url: str = ""

    @property
    def author(self) -> str:
        return self.user.login if self.user else ""


class App(Payload):
    slug: str = ""


class CheckOutput(Payload):
    text: str | None = None


class CheckRun(Payload):
    id: int
    name: str = ""
    external_id: str | None = None
    html_url: str | None = None
    app: App | None = None
    output: CheckOutput | None = None

    @property
    def writer(self) -> str:
        return self.app.slug if self.app else ""


class Issue(Payload):
    number: int
    pull_request: dict[str, object] | None = None


class MergeGroup(Payload):
    head_sha: Sha
    head_ref: str
    base_sha: Sha
    base_ref: str


class WorkflowRun(Payload):
    event: str
    head_sha: Sha
    head_branch: str | None = None
    head_repository: Repo | None = None


class Changes(Payload):
    body: dict[str, str | None] = Field(default_factory=dict)


class Event(Payload):
    action: str | None = None
    repository: Repo = Field(default_factory=Repo)
    pull_request: Pull | None = None
    issue: Issue | None = None
    comment: Comment | None = None
    merge_group: MergeGroup | None = None
    workflow_run: WorkflowRun | None = None
    before: Sha | None = None
    deleted: bool = False
    changes: Changes = Field(default_factory=Changes)

    @property
    def former_body(self) -> str:
        """What the comment said before it was edited or deleted."""
        if self.action == "deleted" and self.comment:
            return self.comment.body
        return self.changes.body.get("from") or ""
