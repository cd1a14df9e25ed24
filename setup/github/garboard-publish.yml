# Rolls each merge out, stage by stage, through the hydrated branch that Argo CD deploys.
#
# Set the variable ARGOCD_SERVER and the secret ARGOCD_AUTH_TOKEN, for an account that may only read Applications.
# Until then each merge is published at once, which a fleet with stages refuses.
#
# For an approval, set the variable GARBOARD_APPROVE_AFTER to the last stage that needs none, and give the
# environment garboard-approval its required reviewers.
name: garboard publish

on:
  push:
    # A trigger cannot ask for the default branch, so the first job does.
    branches: ["**"]
  workflow_dispatch:

permissions:
  contents: write

env:
  ARGOCD_SERVER: ${{ vars.ARGOCD_SERVER }}
  GARBOARD_APPROVE_AFTER: ${{ vars.GARBOARD_APPROVE_AFTER }}
  # The token that pushes cannot read other repositories, so git has the other one for private sources.
  GIT_CONFIG_COUNT: 1
  GIT_CONFIG_KEY_0: credential.${{ github.server_url }}.helper
  GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$GARBOARD_READ_TOKEN"; }; f'

jobs:
  publish:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    concurrency:
      group: garboard-publish
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: recursive
          token: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
      - uses: garboard/garboard@REPLACE_WITH_COMMIT
      - name: Roll out
        env:
          GARBOARD_GIT_TOKEN: ${{ github.token }}
          GARBOARD_READ_TOKEN: ${{ secrets.GARBOARD_READ_TOKEN }}
          ARGOCD_AUTH_TOKEN: ${{ secrets.ARGOCD_AUTH_TOKEN }}
        run: |
          if [ -n "$ARGOCD_SERVER$KUBECONFIG$GARBOARD_APPROVE_AFTER" ]; then
            garboard rollout --remote origin --revert --until "$GARBOARD_APPROVE_AFTER" --summary "$GITHUB_STEP_SUMMARY"
          else
            garboard publish --push --remote origin
          fi

  # This job is in no concurrency group, so that waiting for a reviewer holds up no later merge.
  approve:
    needs: publish
    if: vars.GARBOARD_APPROVE_AFTER != ''
    runs-on: ubuntu-latest
    environment: garboard-approval
    permissions: {}
    steps:
      - run: echo "The stages after $GARBOARD_APPROVE_AFTER are approved."

  finish:
    needs: approve
    runs-on: ubuntu-latest
    concurrency:
      group: garboard-finish
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: recursive
          token: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
      - uses: garboard/garboard@REPLACE_WITH_COMMIT
      - name: Roll out the rest
        env:
          GARBOARD_GIT_TOKEN: ${{ github.token }}
          GARBOARD_READ_TOKEN: ${{ secrets.GARBOARD_READ_TOKEN }}
          ARGOCD_AUTH_TOKEN: ${{ secrets.ARGOCD_AUTH_TOKEN }}
        run: garboard rollout --remote origin --revert --summary "$GITHUB_STEP_SUMMARY"
