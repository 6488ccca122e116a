from pathlib import Path

import click

from gate.cli.options import FILE

_FILES_LISTED = 12


@click.command("import")
@click.argument("file", type=FILE, default="promptfooconfig.yaml")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The folder for gate.yml. Default: this one.",
)
@click.option("--dry-run", is_flag=True, help="Say what would be written, and write nothing.")
def command(file: Path, out: Path, dry_run: bool) -> None:
    """Turn a promptfoo config or a GitHub Models prompt into gate.yml.

    Lists whatever it cannot carry, and overwrites nothing. Exits 2 if the files that it wrote
    need mending.
    """
    import os

    from gate.report.escaping import one_line
    from gate.wording import count
    from gate.workflows.importing.convert import convert, loss_lines, write_files

    imported = convert(file, out)
    draft = imported.draft
    if not dry_run:
        write_files(draft)
    files = sorted(os.path.relpath(path) for path in reversed(draft.new_files))
    if len(files) > _FILES_LISTED:
        files[_FILES_LISTED - 2 : -1] = [f"… {len(files) - _FILES_LISTED + 1} more"]
    sections = {
        "Would write" if dry_run else "Wrote": files,
        "Suites": [f"{name}: {count(n, 'case')}" for name, n in imported.case_counts.items()],
        "Not carried": loss_lines(draft),
        "Changed": list(draft.differences),
        "To mend": [str(problem) for problem in imported.problems],
    }
    for title, lines in sections.items():
        if lines:
            click.secho(title, bold=True)
            click.echo("".join(f"  {one_line(line)}\n" for line in lines))
    if imported.problems:
        raise click.exceptions.Exit(2)
    carried = "" if draft.losses else "Everything was carried. "
    click.echo(carried + ("Nothing was written." if dry_run else "Next: gate run --all"))
