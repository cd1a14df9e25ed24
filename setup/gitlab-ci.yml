# Needs one variable, masked and protected: GARBOARD_GIT_TOKEN, a project access
# token with the scope write_repository.
.garboard:
  image: golang:1.26
  variables:
    GARBOARD_CACHE: $CI_PROJECT_DIR/.cache/garboard
    GOCACHE: $CI_PROJECT_DIR/.cache/go-build
    GOMODCACHE: $CI_PROJECT_DIR/.cache/go-mod
  cache:
    key: garboard
    paths: [.cache]
  before_script:
    - go install github.com/garboard/garboard/cmd/garboard@main

garboard-check:
  extends: .garboard
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - garboard compile --check

garboard-diff:
  extends: .garboard
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # This URL carries the job's own token, which can read the branch.
    - garboard diff --remote "$CI_REPOSITORY_URL" --format html > garboard-diff.html || true
    - garboard diff --remote "$CI_REPOSITORY_URL"
  artifacts:
    when: always
    expose_as: garboard diff
    paths: [garboard-diff.html]

garboard-publish:
  extends: .garboard
  stage: deploy
  resource_group: garboard-publish
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - garboard publish --push --remote "$CI_PROJECT_URL.git"
