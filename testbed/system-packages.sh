#!/bin/sh
# Looks for the programs that `make test` or `make testbed` need besides Python and git.
# Root on Debian gets the missing ones installed. Anyone else is told what to install.
set -eu

has() { command -v "$1" >/dev/null; }
missing=""

if [ "$1" = tests ]; then
    has chromium || has chromium-browser || has google-chrome || missing="$missing chromium"
    has initdb || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || missing="$missing postgresql"
else
    has buildah || missing="$missing buildah"
    has mmdebstrap || missing="$missing mmdebstrap"
    has crun || has runc || missing="$missing crun"
fi
[ -n "$missing" ] || exit 0

if [ "$(id -u)" = 0 ] && has apt-get; then
    echo "Installing:$missing"
    export DEBIAN_FRONTEND=noninteractive
    # shellcheck disable=SC2086
    apt-get -qq update && apt-get -qq install --no-install-recommends $missing >/dev/null && exit 0
fi
echo "Not installed:$missing. On Debian or Ubuntu: sudo apt-get install$missing" >&2
[ "$1" = tests ] || exit 1
echo "The tests that need them will be skipped." >&2
