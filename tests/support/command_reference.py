"""Writes docs/commands.md from the commands' own help."""

from pathlib import Path

import click

from gate.cli.main import gate

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"


def sections(command, name, parent=None):
    settings = command.context_settings | {"terminal_width": 96, "max_content_width": 96}
    context = click.Context(command, parent, name, **settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from sections(command.get_command(context, child), child, context)


def render():
    return "\n".join(["# Commands\n\nEach prints this with `--help`.\n", *sections(gate, "gate")])


if __name__ == "__main__":
    PAGE.write_text(render())
