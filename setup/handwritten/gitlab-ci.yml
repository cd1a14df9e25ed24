# For a repository of hand-written Argo CD files. garboard-lint fails on an error that a merge request brings.
# garboard-diff shows what it would do to the clusters, and fails on a deletion that is not permitted.
#
# Private sources and submodules on this GitLab are read with the job's token. Add this
# project to the job token allowlist of each.
.garboard:
  image: golang:1.26
  variables:
    GARBOARD_REPO: "https://github.com/garboard/garboard"
    GARBOARD_REF: "REPLACE_WITH_COMMIT"
    GARBOARD_CACHE: $CI_PROJECT_DIR/.cache/garboard
    # The commit at which the merge request began may be far back.
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
    GIT_SUBMODULE_FORCE_HTTPS: "true"
  cache:
    key: garboard-$GARBOARD_REF
    paths: [.cache]
  before_script:
    - |
      export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="credential.$CI_SERVER_URL.helper"
      export GIT_CONFIG_VALUE_0="!f() { echo username=gitlab-ci-token; echo \"password=\$CI_JOB_TOKEN\"; }; f"
      source=$(mktemp -d)
      git -C "$source" init --quiet
      git -C "$source" fetch --quiet --depth 1 "$GARBOARD_REPO" "$GARBOARD_REF"
      git -C "$source" checkout --quiet FETCH_HEAD
      bin="$CI_PROJECT_DIR/.cache/bin/$(uname -m)"
      sh "$source/setup/install.sh" "$bin"
      export PATH="$bin:$PATH"
      # A pipeline for merged results has the target branch merged in, and only it knows that commit.
      base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"

garboard-lint:
  extends: .garboard
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - garboard lint . --since "$base"

garboard-diff:
  extends: .garboard
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - garboard diff . --against "$base" --format html > garboard-diff.html || true
    - garboard diff . --against "$base"
  artifacts:
    when: always
    expose_as: garboard diff
    paths: [garboard-diff.html]
