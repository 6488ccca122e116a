"""Write the report files that were asked for. Each renderer is imported only when needed."""

from pathlib import Path

from gate.files import write_whole
from gate.records.result import Result


def write_reports(
    result: Result,
    *,
    json: Path | None = None,
    markdown: Path | None = None,
    html: Path | None = None,
    junit: Path | None = None,
) -> None:
    # The result goes first: the others can be made from it again.
    if json:
        from gate.report.storage import dump_result

        write_whole(json, dump_result(result))
    if markdown:
        from gate.report.markdown import render_markdown

        write_whole(markdown, render_markdown(result))
    if junit:
        from gate.report.junit import render_junit

        write_whole(junit, render_junit(result))
    if html:
        from gate.report.html import render_html

        write_whole(html, render_html(result))
