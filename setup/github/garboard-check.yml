# The gate: make this job a required check of the default branch.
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
      - uses: garboard/garboard@main
      - run: garboard compile --check --format github
