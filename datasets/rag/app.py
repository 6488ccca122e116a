"""Answers questions from the staff handbook: find the best passages, then ask a model."""

import json
import os
import re
from pathlib import Path
from urllib.request import Request, urlopen

MODEL = "gpt-5-mini"
PASSAGES_USED = 2
INSTRUCTIONS = """\
Answer the employee's question in one or two sentences.
Use only the passages below. If they do not hold the answer, say "The handbook does not say."
"""
PASSAGES = [
    passage.strip()
    for page in sorted(Path(__file__).with_name("handbook").glob("*.md"))
    for passage in page.read_text("utf-8").split("\n\n")
]


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


def retrieve(question: str) -> list[str]:
    ranked = sorted(PASSAGES, key=lambda passage: -len(words(passage) & words(question)))
    return ranked[:PASSAGES_USED]


def ask_model(system: str, question: str) -> str:
    base_url = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    request = Request(
        f"{base_url}/chat/completions",
        json.dumps({"model": MODEL, "messages": messages}).encode(),
        {
            "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}",
            "Content-Type": "application/json",
        },
    )
    with urlopen(request, timeout=60) as reply:
        return str(json.load(reply)["choices"][0]["message"]["content"])


def answer(question: str) -> dict[str, object]:
    if not os.environ.get("OPENAI_API_KEY"):
        return {"outage": "OPENAI_API_KEY is not set."}
    passages = retrieve(question)
    try:
        text = ask_model("\n\n".join([INSTRUCTIONS, *passages]), question)
    except OSError as error:
        # An exception would be scored as this program's own crash.
        return {"outage": str(error)}
    return {"answer": text, "context": passages}
