"""Render Markdown with GitHub's own parser, and make text that tries to be more than text."""

import re
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import strategies as st

from gate.records.answer import ToolCall
from gate.records.blame import Blame
from gate.records.finding import Acceptance
from gate.records.result import Coverage, Revision, SuiteResult
from tests.report.results import case, finding, result, suite

PIECES = [
    *("@octocat", "@org/team", "#12", "GH-12", "org/repo#12", "a@b.example", ":smile:", ":100:"),
    *("https://x.example/a", "www.x.example", "mailto:a@b.example", "<https://x.example>"),
    *("![i](https://x.example/i.png)", "[l](/x)", "[^1]", "[l]: /x", "<img src=x>", "&#64;me"),
    *("</details>", "</summary>", "</script>", "<!--", "-->", "]]>", "&amp;", "$x$", "$1", "$$"),
    *("`", "``", "```", "````", "~~~", "~~", "|", "\\", "\\|", "*", "**", "_", "__", "a_b"),
    *("# ", " #", "---", "===", "- ", "+ ", "1. ", "2) ", "> ", "[!NOTE]", "[ ] ", "    "),
    *("::error::x", "::", ":", "##[error]x", "#", "[", "\u200b", "##vso[task]"),
    *(
        "\n",
        "\n\n",
        "\r",
        "\t",
        " ",
        "\x1b[31m",
        "\x00",
        "\x85",
        "\u2028",
        "\u202e",
        "退款",
        "word",
    ),
]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)
ALL_AT_ONCE = " ".join(PIECES)
# What GitHub turns into a mention, a link, an emoji or a formula after parsing.
LIVE = re.compile(r"@\w|#\d|gh-\d|://|www\.|:\w+:|\$\S.*\$(?!\w)", re.I)


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self.text, self._open = [], [], "", []
        options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=options))
        self.close()
        assert self._open == []

    def handle_starttag(self, tag, attributes):
        self._open.append(tag)
        if tag != "span":
            self.tags.append(tag)

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_data(self, data):
        self.text += data.replace("\u2060", "")
        if "code" not in self._open:
            self.prose.append(data)


def obeyed_by_a_runner(log):
    visible = re.sub("[\u200b\u2060]", "", log)
    lines = visible.splitlines()
    return "##[" in visible or "##vso[" in visible or any(x.strip().startswith("::") for x in lines)


def saying(text):
    """A result with this text in every place where a user or a model can put any."""
    call = ToolCall(name=text, arguments={text: text}, result=text)
    said = {"text": text, "evidence": text, "tool_calls": (call,), "detail": text}
    cases = [
        case(f"{text}1", text, after=0, ending="crashed", **said),
        case(f"{text}2", text, before=0, **said),
    ]
    return result(
        suite(
            cases,
            f"{text}a",
            blame=Blame(outcome="found", message=text, patch=text, parts=2, calls=9),
            coverage=Coverage(covered=(), uncovered=(text,), changed_uncovered=(text,), aim=0.4),
        ),
        suite([case("quiet")], f"{text}b"),
        SuiteResult(name=f"{text}c", status="unchanged"),
        findings=[
            finding(message=text, suite=f"{text}a"),
            finding("floor", message=text, suite=None),
            finding("loosening", "conditional", text, suite=None),
            finding("small_drop", "remark", text, suite=None),
            finding("never_passes", "advice", text, suite=None),
        ],
        acceptances=(Acceptance(fingerprint="f", by=text, reason=text, at=text),),
        base=Revision(name=text, commit="a" * 40),
        partial=text,
        reproduce=text,
        can_sign_off=True,
    )
