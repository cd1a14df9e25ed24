# The gate: make this job a required check of the default branch.
#
# For private sources and submodules on this host, add the secret GARBOARD_READ_TOKEN: a token that may only read them
# and this repository. All three workflows use it.
name: garboard check

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: recursive
          token: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
      - uses: garboard/garboard@REPLACE_WITH_COMMIT
      - run: garboard compile --check --format github
        env:
          GARBOARD_GIT_TOKEN: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
