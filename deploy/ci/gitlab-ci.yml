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
