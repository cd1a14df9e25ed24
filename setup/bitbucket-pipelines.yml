# Pipelines may read and push to its own repository with no set-up. For private sources and submodules on
# bitbucket.org, add the secured variable GARBOARD_READ_TOKEN: an access token that may only read them.
#
# To roll out in stages, add ARGOCD_SERVER and the secured ARGOCD_AUTH_TOKEN, for an account that may only read
# Applications. Until then each merge is published at once, which a fleet with stages refuses.
#
# For an approval, set GARBOARD_APPROVE_AFTER to the last stage that needs none. Someone must then run the last step.
image: golang:1.26

definitions:
  scripts:
    # The program is not cached, since a pull request could then replace the one that publishes.
    - &set-up |
      if [ -n "$GARBOARD_READ_TOKEN" ]; then
        export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=credential.https://bitbucket.org.helper
        export GIT_CONFIG_VALUE_0="!f() { echo username=x-token-auth; echo \"password=\$GARBOARD_READ_TOKEN\"; }; f"
      fi
      git submodule update --init --recursive
      export GARBOARD_REPO="https://github.com/garboard/garboard" GARBOARD_REF="REPLACE_WITH_COMMIT"
      source=$(mktemp -d)
      git -C "$source" init --quiet
      git -C "$source" fetch --quiet --depth 1 "$GARBOARD_REPO" "$GARBOARD_REF"
      git -C "$source" checkout --quiet FETCH_HEAD
      sh "$source/setup/install.sh" "$source/bin"
      export PATH="$source/bin:$PATH"

pipelines:
  pull-requests:
    "**":
      - parallel:
          - step:
              name: garboard check
              script:
                - *set-up
                - garboard compile --check
          - step:
              name: garboard diff
              script:
                - *set-up
                - garboard diff --remote origin --format html > garboard-diff.html || true
                - garboard diff --remote origin
              artifacts: [garboard-diff.html]

  branches:
    "main":
      - step:
          name: garboard publish
          concurrency-group: garboard-publish
          # A step's default limit, two hours, may be shorter than the soaks.
          max-time: 180
          script:
            - *set-up
            - |
              if [ -n "$ARGOCD_SERVER$KUBECONFIG$GARBOARD_APPROVE_AFTER" ]; then
                garboard rollout --remote origin --revert --until "$GARBOARD_APPROVE_AFTER" --summary garboard-rollout.md
              else
                garboard publish --push --remote origin
              fi
          artifacts: [garboard-rollout.md]
      - step:
          name: garboard finish
          trigger: manual
          concurrency-group: garboard-finish
          max-time: 180
          script:
            - *set-up
            - garboard rollout --remote origin --revert --summary garboard-rollout.md
          artifacts: [garboard-rollout.md]
