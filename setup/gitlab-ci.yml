# Needs one variable, masked and protected: GARBOARD_GIT_TOKEN, a project access
# token with the scope write_repository.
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
