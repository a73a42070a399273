#!/bin/sh
# pre-commit runs this from its clone of the project, with unstaged changes put aside.
set -eu
program=${0%/*}/../../bin/helm-plugin

"$program" --setup >/dev/null
exec "$program" audit --base "${PRE_COMMIT_FROM_REF:-HEAD}" "$@"
