"""The same work in pydantic-evals, at its cheapest: the bare OpenAI client, and no report."""

import json
import sys
from pathlib import Path

from openai import AsyncOpenAI
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Contains

work = json.loads(Path(sys.argv[1]).read_text())
client = AsyncOpenAI(base_url=work["url"], api_key="unused")


async def answer(question: str) -> str:
    messages = [
        {"role": "system", "content": work["prompt"]},
        {"role": "user", "content": question},
    ]
    reply = await client.chat.completions.create(model=work["model"], messages=messages)
    return reply.choices[0].message.content


dataset = Dataset(
    name="support",
    cases=[Case(inputs=question) for question in work["questions"]],
    evaluators=[Contains(work["wanted"])],
)
report = dataset.evaluate_sync(
    answer, max_concurrency=work["in_flight"], repeat=work["repeat"], progress=False
)
sys.exit(bool(report.failures) or report.averages().assertions != 1)
