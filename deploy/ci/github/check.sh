#!/usr/bin/env bash
# The Action's first step. It ends well whatever the verdict, so that the comment is updated before the job fails.
set -uo pipefail

program=$GITHUB_ACTION_PATH/bin/helm-plugin
reports=$(mktemp -d "$RUNNER_TEMP/hermes-check.XXXXXX") || exit

check() {
  local flags
  read -rd '' -a flags <<<"$INPUT_ARGS"
  flags+=(--show-diff -o github -o "json=$reports/report.json" -o "markdown=$reports/report.md")
  flags+=(-o "sarif=$reports/report.sarif" -o "html=$reports/report.html")
  "$program" --setup >/dev/null || return 2

  if [ -n "$INPUT_MERGE" ]; then
    "$program" merge "${flags[@]}" -- "$INPUT_MERGE"/*.json
    return
  fi
  if [ -n "$INPUT_BASE" ]; then
    # The usual checkout holds one commit.
    if ! base=$(git -C "$INPUT_PATH" rev-parse --quiet --verify --end-of-options "$INPUT_BASE^{commit}"); then
      git -C "$INPUT_PATH" fetch --quiet --no-tags --depth=1 --end-of-options origin "$INPUT_BASE" || return 2
      base=FETCH_HEAD
    fi
    flags+=(--base "$base")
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
