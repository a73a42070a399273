#!/usr/bin/env bash
# The Action's first step. It ends well whatever the verdict, so that the comment is updated before the job fails.
set -uo pipefail

program=$GITHUB_ACTION_PATH/bin/helm-plugin
reports=$(mktemp -d "$RUNNER_TEMP/hermes-check.XXXXXX") || exit

repo() { git -C "$INPUT_PATH" "$@"; }

# GitHub may build the merge on a newer tip than the event names. The merge's first parent is the true base.
base_name() {
  local parents
  read -rd '' -a parents < <(repo cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
  if [ "$INPUT_BASE" = "${PULL_REQUEST_BASE-}" ] && [ "${parents[1]-none}" = "${PULL_REQUEST_HEAD-}" ]; then
    echo "${parents[0]}"
  else
    echo "$INPUT_BASE"
  fi
}

# The usual checkout holds one commit. The merge base needs history, and so does a base that is broken.
fetch_base() {
  local commit depth=()
  [ "$(repo rev-parse --is-shallow-repository)" = true ] && depth=(--depth=100)
  if ! commit=$(repo rev-parse --quiet --verify --end-of-options "$1^{commit}"); then
    repo fetch --quiet --no-tags "${depth[@]}" --end-of-options origin "$1" || return
    commit=$(repo rev-parse FETCH_HEAD)
  fi
  if [ ${#depth[@]} -gt 0 ] && ! repo merge-base "$commit" HEAD >/dev/null; then
    # If this fails, the audit says what it could not tell.
    repo fetch --quiet --no-tags "${depth[@]}" origin "$commit" "$(repo rev-parse HEAD)"
  fi
  echo "$commit"
}

check() {
  local base flags given
  read -rd '' -a given <<<"$INPUT_ARGS"
  flags=("${given[@]}" --show-diff -o github -o "json=$reports/report.json" -o "markdown=$reports/report.md")
  flags+=(-o "sarif=$reports/report.sarif" -o "html=$reports/report.html")
  "$program" --setup >/dev/null || return 2

  if [ -n "$INPUT_MERGE" ]; then
    "$program" merge "${flags[@]}" -- "$INPUT_MERGE"/*.json
    return
  fi
  if [ -n "$INPUT_BASE" ]; then
    base=$(fetch_base "$(base_name)") || return 2
    flags+=(--base "$base")
    if [ "${INPUT_FIX-}" = true ]; then
      "$GITHUB_ACTION_PATH/deploy/ci/github/push-fix.sh" "${given[@]}" --base "$base" ||
        echo '::warning::hermes-check could not push its fix, so the change is checked without it.'
    fi
  fi
  "$program" audit "${flags[@]}" -- "$INPUT_PATH"
}

check
code=$?
if [ ! -s "$reports/report.md" ]; then
  # An earlier push's comment may say that all is well.
  code=2
  printf '### ⚠️ hermes-check: INCOMPLETE\n\nThe check could not run. The job'\''s log says why.\n' |
    tee -a "$GITHUB_STEP_SUMMARY" >"$reports/report.md"
fi

verdicts=(pass fail)
printf '%s\n' "verdict=${verdicts[code]:-incomplete}" "exit-code=$code" "reports=$reports" >>"$GITHUB_OUTPUT"
