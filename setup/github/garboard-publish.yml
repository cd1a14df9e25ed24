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
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

env:
  ARGOCD_SERVER: ${{ vars.ARGOCD_SERVER }}
  GARBOARD_APPROVE_AFTER: ${{ vars.GARBOARD_APPROVE_AFTER }}

jobs:
  publish:
    # A run that is started by hand must not publish an unmerged branch.
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    concurrency:
      group: garboard-publish
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: garboard/garboard@main
      - name: Roll out
        env:
          GARBOARD_GIT_TOKEN: ${{ github.token }}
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
      - uses: garboard/garboard@main
      - name: Roll out the rest
        env:
          GARBOARD_GIT_TOKEN: ${{ github.token }}
          ARGOCD_AUTH_TOKEN: ${{ secrets.ARGOCD_AUTH_TOKEN }}
        run: garboard rollout --remote origin --revert --summary "$GITHUB_STEP_SUMMARY"
