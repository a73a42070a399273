# Add to .gitlab-ci.yml. The image is the one that you build from this project's Dockerfile.
hermes-check:
  image:
    name: registry.example.com/hermes-check:0.1.0
    entrypoint: ['']
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # The runner clones as root, and git refuses a checkout that another user owns.
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    # A merged-results pipeline holds the target's tip; any other starts from the merge base.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git cat-file -e "$base" || git fetch --quiet --no-tags --depth=1 origin "$base"
    - >-
      hermes-check audit --base "$base" --show-diff
      -o gitlab=hermes-check.json -o junit=hermes-check.xml -o html=hermes-check.html
  artifacts:
    when: always
    expose_as: hermes-check
    paths: [hermes-check.html]
    reports:
      codequality: hermes-check.json
      junit: hermes-check.xml

# Runs only once you set HERMES_CHECK_PUSH_TOKEN to a masked token that may write the repository.
hermes-check-fix:
  extends: hermes-check
  rules:
    - if: $HERMES_CHECK_PUSH_TOKEN && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID
  allow_failure: true
  artifacts: null
  script:
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - tip=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
    - git cat-file -e "$base" || git fetch --quiet --no-tags --depth=1 origin "$base"
    # A fix whose result does not pass ends the job here. The patch holds lines of the values, so it stays out of the log.
    - patch=$(mktemp)
    - hermes-check audit --base "$base" --fix --dry-run >"$patch"
    - test -s "$patch" || exit 0
    - git checkout --quiet --detach "$tip"
    - git apply --index --whitespace=nowarn "$patch"
    - git -c user.name=hermes-check -c user.email=hermes-check@example.com commit --quiet -m 'Carry the values to the new chart'
    - >-
      git -c credential.helper='!f() { echo username=hermes-check; echo "password=$HERMES_CHECK_PUSH_TOKEN"; }; f'
      push --quiet "$CI_PROJECT_URL.git" "HEAD:refs/heads/$CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"
