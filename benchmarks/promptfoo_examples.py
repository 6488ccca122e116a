"""How much of promptfoo's public examples `gate import` carries.

    python benchmarks/promptfoo_examples.py PROMPTFOO_CHECKOUT/examples [--list]

Nothing is written, and none of the examples' code is run.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from gate.errors import InputError
from gate.workflows.importing.convert import Imported, convert


def configs_with_assertions(examples: Path) -> list[Path]:
    """Those with an `assert` list of their own, or an `__expected` column in a CSV they name."""

    def has_assertions(config: Path) -> bool:
        text = config.read_text()
        names = re.findall(r"(?m)^[^#\n]*?([\w./-]+\.csv)", text.replace("file://", ""))
        sheets = [config.parent / name for name in names]
        return bool(re.search(r"(?m)^[ -]*assert:", text)) or any(
            sheet.is_file() and "__expected" in sheet.read_text() for sheet in sheets
        )

    return list(filter(has_assertions, sorted(examples.glob("**/promptfooconfig*.y*ml"))))


def outcome(config: Path) -> dict[str, bool]:
    try:
        imported: Imported = convert(config, config.parent)
    except InputError:
        return {}
    lost = {part for part, _ in imported.draft.losses}
    lints = not imported.problems
    keeps_all = lints and not lost & {"assertion", "test"}
    needs_node = any(path.suffix == ".cjs" for path in imported.draft.new_files)
    return {
        "imported": True,
        "imported, and passes lint": lints,
        "keeps every test and assertion": keeps_all,
        "the same, and needs no Node.js": keeps_all and not needs_node,
        "the same, and keeps every prompt and provider": keeps_all
        and not lost & {"prompt", "provider"},
        "loses nothing at all": lints and not lost,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("--list", action="store_true", help="name those that lose an assertion")
    given = parser.parse_args()
    configs = configs_with_assertions(given.examples)
    counts: Counter[str] = Counter()
    for config in configs:
        facts = outcome(config)
        counts.update({name: int(holds) for name, holds in facts.items()})
        if given.list and not facts.get("keeps every test and assertion"):
            print(config)
    print(f"{len(configs)} configs have assertions")
    for name, count in counts.items():
        print(f"{count:4} {count / len(configs):4.0%}  {name}")


if __name__ == "__main__":
    main()
