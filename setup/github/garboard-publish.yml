# Commits each merge to the hydrated branch, which Argo CD then deploys.
name: garboard publish

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

concurrency:
  group: garboard-publish
  cancel-in-progress: false

jobs:
  publish:
    # A run that is started by hand must not publish an unmerged branch.
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: garboard/garboard@main
      - run: garboard publish --push --remote origin
        env:
          GARBOARD_GIT_TOKEN: ${{ github.token }}
