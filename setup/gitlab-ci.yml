# Needs one variable, masked and protected: GARBOARD_GIT_TOKEN, an access token with
# the scope write_repository. A project's own token needs Premium on GitLab.com; on
# Free, take a personal access token of an account that is a member of this project alone.
#
# Private sources and submodules on this GitLab are read with the job's token. Add this
# project to the job token allowlist of each.
#
# To roll out in stages, add ARGOCD_SERVER and ARGOCD_AUTH_TOKEN, for an account that
# may only read Applications. Until then each merge is published at once, which a
# fleet with stages refuses.
#
# For an approval, set GARBOARD_APPROVE_AFTER to the last stage that needs none.
# Someone must then start the job garboard-finish.
.garboard:
  image: golang:1.26
  variables:
    GARBOARD_REPO: "https://github.com/garboard/garboard"
    GARBOARD_REF: "REPLACE_WITH_COMMIT"
    GARBOARD_CACHE: $CI_PROJECT_DIR/.cache/garboard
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

# A merge train's pipelines are merge request events too.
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

.garboard-rollout:
  extends: .garboard
  stage: deploy
  # A job's default limit, an hour, may be shorter than the soaks.
  timeout: 3h
  artifacts:
    when: always
    paths: [garboard-rollout.md]

garboard-publish:
  extends: .garboard-rollout
  resource_group: garboard-publish
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - |
      if [ -n "$ARGOCD_SERVER$KUBECONFIG$GARBOARD_APPROVE_AFTER" ]; then
        garboard rollout --remote "$CI_PROJECT_URL.git" --revert --until "$GARBOARD_APPROVE_AFTER" --summary garboard-rollout.md
      else
        garboard publish --push --remote "$CI_PROJECT_URL.git"
      fi

garboard-finish:
  extends: .garboard-rollout
  needs: [garboard-publish]
  resource_group: garboard-finish
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $GARBOARD_APPROVE_AFTER
      when: manual
  script:
    - garboard rollout --remote "$CI_PROJECT_URL.git" --revert --summary garboard-rollout.md
