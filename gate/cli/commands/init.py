"""`gate init`"""

import os
import re
from collections.abc import Callable
from pathlib import Path

import click

from gate.cli.options import config_option


def _like(pattern: str, example: str) -> Callable[[object, object, str | None], str | None]:
    def check(context: object, parameter: object, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(pattern, value):
            raise click.BadParameter(f"Write it like {example}.")
        return value

    return check


@click.command()
@click.argument("prompts", nargs=-1, metavar="[PROMPT]...")
@config_option
@click.option(
    "--model",
    default="openai:gpt-5-mini",
    show_default=True,
    metavar="PROVIDER:NAME",
    callback=_like(r"(openai|anthropic|local):\S+", "anthropic:claude-haiku-4-5"),
    help="The model that answers.",
)
@click.option("--base-url", metavar="URL", help="For a compatible server.")
@click.option(
    "--api-key-env",
    metavar="NAME",
    callback=_like(r"[A-Za-z_][A-Za-z0-9_]*", "OPENROUTER_API_KEY"),
    help="The variable and the secret that hold its key.",
)
@click.option(
    "--action",
    metavar="REF",
    callback=_like(r"[\w./-]+@[\w./-]+|\./[\w./-]*", "OWNER/REPOSITORY@COMMIT"),
    help="What the workflows' `uses:` names. Default: the commit that this was installed from.",
)
@click.option(
    "--owner",
    metavar="@TEAM",
    callback=_like(r"@[\w-]+(/[\w.-]+)?", "@name or @organization/team"),
    help="Who must review changes to the workflows.",
)
def command(
    prompts: tuple[str, ...],
    config: Path | None,
    model: str,
    base_url: str | None,
    api_key_env: str | None,
    action: str | None,
    owner: str | None,
) -> None:
    """Set up a gate: gate.yml, starter cases, workflows and rulesets.

    PROMPT is a file or file#key; it can be left out where there is only one. A file that exists
    is kept, so this also adds the workflows to a gate.yml of your own.
    """
    from gate.records.target import ModelSpec
    from gate.report.escaping import one_line
    from gate.suite.git import Repository
    from gate.workflows.init.github_files import installed_action
    from gate.workflows.init.scaffold import Wishes, initialize
    from gate.workflows.local_change import locate_config

    repository = Repository.discover(Path.cwd())
    provider, _, name = model.partition(":")
    fields = {"provider": provider, "name": name, "base_url": base_url, "api_key_env": api_key_env}
    wishes = Wishes(
        config_path=locate_config(repository, Path.cwd(), config),
        prompts=[Path(os.path.relpath(prompt, repository.root)).as_posix() for prompt in prompts],
        model=ModelSpec.model_validate(fields),
        action=action or installed_action(),
        owner=owner,
    )
    setup = initialize(repository, wishes)
    for word, paths in (("wrote", setup.written), ("kept ", setup.kept)):
        for path in paths:
            click.echo(f"{word} {one_line(path)}")
    if setup.next_steps:
        click.echo("\nNext:")
    for number, step in enumerate(setup.next_steps, 1):
        click.echo(f"{number}. {one_line(step)}")
