FROM python:3.11-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/*

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

COPY requirements.lock /src/
# The lock is complete, as `pip check` shows below, so nothing is left to resolve.
RUN pip install --no-deps --require-hashes --only-binary :all: --requirement /src/requirements.lock

COPY pyproject.toml README.md LICENSE /src/
COPY gate /src/gate
# The base image ships the standard library without bytecode, which every run would compile anew.
RUN pip install --no-deps --no-build-isolation /src \
    && pip check \
    && rm -rf /src \
    && python -m compileall -q -j 0 -x '/(site-packages|tests?|lib2to3|idlelib)/' \
        "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"

# The runner needs root and sets the working directory. A shell would drop inputs with a hyphen in
# their name, and without -I a pull request's own httpx.py would be imported.
ENTRYPOINT ["python", "-I", "-m", "gate", "action"]
