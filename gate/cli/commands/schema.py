import json

import click


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of gate.yml, for editors."""
    from gate.suite.schema import config_schema

    click.echo(json.dumps(config_schema(), indent=2))
