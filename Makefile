PYTHON ?= python3
TOOLS := .testbed
# promptfoo contacts its makers even when told not to, and its examples hold code.
LOOPBACK_ONLY := unshare --net --map-root-user sh -c 'ip link set lo up && exec "$$@"' sh

.PHONY: help test lint demo monitor-demo testbed-tools testbed benchmarks benchmark-peers \
	benchmark-import lock

help:
	@grep -E '^[a-z-]+:.*## ' Makefile | sed -E 's/:.*## /\t/' | expand -t 18

test: .venv/installed ## Set up, then run the quick tests
	@sh testbed/system-packages.sh tests
	.venv/bin/pytest -n auto

lint: .venv/installed ## Check style and types
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

demo: .venv-local/installed ## Gate two prompt changes on a real local model; needs no key
	.venv-local/bin/python demo/pull_requests.py

monitor-demo: .venv/installed ## Watch made-up production traffic drift
	.venv/bin/python demo/monitor.py

testbed-tools: $(TOOLS)/node_modules/installed $(TOOLS)/conda/installed $(TOOLS)/venv/installed ## Install the outside tools of the testbed

testbed: .venv-local/testbed-installed testbed-tools ## Test the image, real models and installs; needs root
	@sh testbed/system-packages.sh testbed
	GITHUB_OPENAPI="$(CURDIR)/$(TOOLS)/node_modules/@octokit/openapi/generated/api.github.com.json" \
		.venv-local/bin/pytest testbed tests/github

benchmarks: .venv/installed ## Print the error rates and timings; takes a while
	.venv/bin/python -m benchmarks.error_rates
	.venv/bin/python -m benchmarks.finished_runs
	.venv/bin/python -m benchmarks.blame
	.venv/bin/python -m benchmarks.drift
	.venv/bin/python -m benchmarks.speed.scale
	.venv/bin/python -m benchmarks.speed.commands

benchmark-peers: .venv/installed $(TOOLS)/peers/installed ## Race pydantic-evals and promptfoo
	$(LOOPBACK_ONLY) .venv/bin/python -m benchmarks.speed.peers

benchmark-import: .venv/installed $(TOOLS)/peers/installed ## Import promptfoo's examples, from the folder EXAMPLES
	@test -d "$(EXAMPLES)" || { echo "Add EXAMPLES=path/to/promptfoo/examples" >&2; exit 2; }
	$(LOOPBACK_ONLY) .venv/bin/python benchmarks/promptfoo_examples.py "$(EXAMPLES)"
	$(LOOPBACK_ONLY) .venv/bin/python benchmarks/promptfoo_agreement.py "$(EXAMPLES)" \
		"$(CURDIR)/$(TOOLS)/peers/node_modules/.bin/promptfoo"

lock: $(TOOLS)/venv/installed ## Pin the image's dependencies anew
	echo hatchling | $(TOOLS)/venv/bin/uv pip compile pyproject.toml - --quiet --extra mcp \
		--python-version 3.11 --python-platform linux --generate-hashes --no-annotate \
		--custom-compile-command 'make lock' --output-file requirements.lock

.venv/installed: pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip --version >/dev/null 2>&1 || .venv/bin/python -m ensurepip
	.venv/bin/python -m pip install --quiet --editable '.[dev]'
	touch $@

# PyTorch is large, so it stays out of the environment that the quick tests use.
.venv-local/installed: pyproject.toml
	test -x .venv-local/bin/python || $(PYTHON) -m venv .venv-local
	.venv-local/bin/python -m pip install --quiet torch==2.13.0 --editable '.[local]'
	touch $@

.venv-local/testbed-installed: .venv-local/installed
	.venv-local/bin/python -m pip install --quiet --editable '.[dev]' gguf
	touch $@

$(TOOLS)/node_modules/installed:
	npm install --prefix $(TOOLS) --ignore-scripts --no-audit --no-fund --silent \
		@octokit/openapi@24.0.0 emulate@0.12.2
	touch $@

$(TOOLS)/conda/installed:
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(TOOLS)/conda" --channel conda-forge \
		actionlint 'nodejs>=24' 'llama.cpp=*=cpu*'
	touch $@

$(TOOLS)/venv/installed:
	$(PYTHON) -m venv $(TOOLS)/venv
	$(TOOLS)/venv/bin/python -m pip install --quiet zizmor check-jsonschema uv
	touch $@

$(TOOLS)/peers/installed:
	npm install --prefix $(TOOLS)/peers --ignore-scripts --no-audit --no-fund --silent promptfoo@0.121.20
	$(PYTHON) -m venv $(TOOLS)/peers/venv
	$(TOOLS)/peers/venv/bin/python -m pip install --quiet pydantic-evals==2.85.0 openai==3.77.0
	touch $@
