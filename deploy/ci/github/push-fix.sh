#!/usr/bin/env bash
# Rewrites the values for the pull request's charts, and pushes that to its branch. The arguments are those of `audit`.
# Only a fix whose result passes is pushed: the next run would no longer see a key that was commented out.
set -euo pipefail

if [ "${PULL_REQUEST_REPOSITORY-}" != "$GITHUB_REPOSITORY" ]; then
  echo '::notice::hermes-check pushes a fix only to a pull request from this repository.'
  exit
fi
work=$(mktemp -d "$RUNNER_TEMP/hermes-check-fix.XXXXXX")
trap 'rm -rf "$work"' EXIT

# The patch holds lines of the values, so it stays out of the log.
if ! "$GITHUB_ACTION_PATH/bin/helm-plugin" audit --fix --dry-run "$@" -- "$INPUT_PATH" >"$work/patch"; then
  echo '::notice::hermes-check pushed nothing, since the change would not pass after --fix.'
  exit
fi
[ -s "$work/patch" ] || exit 0
cd "$(git -C "$INPUT_PATH" rev-parse --show-toplevel)"

# The checkout is a merge. The commit goes on the branch's own tip, by way of an index of its own.
git cat-file -e "$PULL_REQUEST_HEAD" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$PULL_REQUEST_HEAD"
tree=$(
  export GIT_INDEX_FILE=$work/index
  git read-tree "$PULL_REQUEST_HEAD" && git apply --cached --whitespace=nowarn "$work/patch" && git write-tree
)
commit=$(git -c user.name=hermes-check -c user.email=hermes-check@users.noreply.github.com \
  commit-tree -p "$PULL_REQUEST_HEAD" -m 'Carry the values to the new chart' "$tree")
git push --quiet origin "$commit:refs/heads/$PULL_REQUEST_BRANCH"

# Only now may the check see the fix.
git apply --whitespace=nowarn "$work/patch"
