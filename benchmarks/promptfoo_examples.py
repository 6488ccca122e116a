"""How much of promptfoo's public examples `gate import` carries.

    python benchmarks/promptfoo_examples.py PROMPTFOO_CHECKOUT/examples [--list] [--silent]

None of the examples' code is run. `--silent` looks for what is dropped without a word: it takes
each key out of each config in turn, and names those whose absence changes nothing.
"""

import argparse
import copy
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gate.errors import InputError
from gate.suite.documents import read_document
from gate.workflows.importing.convert import Imported, convert

Keys = tuple[str | int, ...]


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
        "imported, and passes lint": lints,
        "keeps every test and assertion": keeps_all,
        "of which: needs no Node.js": keeps_all and not needs_node,
        "of which: keeps every prompt and provider": keeps_all
        and not lost & {"prompt", "provider"},
        "loses nothing at all": lints and not lost,
    }


def key_paths(node: Any, above: Keys = ()) -> Iterator[Keys]:
    if isinstance(node, dict | list) and above[-1:] not in (("value",), ("vars",), ("tools",)):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield (*above, key)
            yield from key_paths(value, (*above, key))


def without(document: Any, keys: Keys) -> Any:
    node = document = copy.deepcopy(document)
    for key in keys[:-1]:
        node = node[key]
    del node[keys[-1]]
    return document


def all_that_comes_out(document: Any, folder: Path) -> object:
    with tempfile.NamedTemporaryFile("w", suffix=".json", dir=folder) as file:
        json.dump(document, file)
        file.flush()
        try:
            draft = convert(Path(file.name), folder).draft
        except InputError:
            return None
    del draft.new_files[draft.out / "gate.yml"]
    return draft.suites, draft.new_files, draft.losses, draft.differences


def idle_keys(config: Path) -> Iterator[Keys]:
    """Every assertion is tried, and one key of each other kind."""
    document = json.loads(json.dumps(read_document(config.read_bytes(), config.name)))
    whole = all_that_comes_out(document, config.parent)
    kinds = {
        keys if keys[-2:-1] == ("assert",) else tuple(k for k in keys if isinstance(k, str)): keys
        for keys in key_paths(document)
    }
    for keys in kinds.values() if whole else ():
        if all_that_comes_out(without(document, keys), config.parent) == whole:
            yield keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("--list", action="store_true", help="name those that lose an assertion")
    parser.add_argument("--silent", action="store_true", help="name keys that change nothing")
    given = parser.parse_args()
    configs = configs_with_assertions(given.examples)
    counts: Counter[str] = Counter()
    for config in configs:
        facts = outcome(config)
        counts.update({name: int(holds) for name, holds in facts.items()})
        if given.list and not facts.get("keeps every test and assertion"):
            print(config)
        if given.silent and facts.get("of which: keeps every prompt and provider"):
            for keys in idle_keys(config):
                print(f"{config}: {'.'.join(map(str, keys))} changes nothing")
    print(f"{len(configs)} configs have assertions")
    for name, count in counts.items():
        print(f"{count:4} {count / len(configs):4.0%}  {name}")


if __name__ == "__main__":
    main()
