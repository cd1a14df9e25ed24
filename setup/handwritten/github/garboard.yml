# For a repository of hand-written Argo CD files. Make both jobs required checks of the default branch.
# lint fails on an error that the change brings. diff shows what the change would do to the clusters, in one comment
# that is kept up to date, and fails on a deletion that is not permitted.
#
# For private sources and submodules on this host, add the secret GARBOARD_READ_TOKEN: a token that may only read them
# and this repository. With submodules, also set fetch-depth to 0, so that each has its earlier commit.
name: garboard

on:
  pull_request:
  merge_group:

permissions:
  contents: read

concurrency:
  group: garboard-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

env:
  # What is checked out is the change as merged, and its first parent is the branch that it goes to.
  BASE: ${{ github.event.merge_group.base_sha || 'HEAD^1' }}

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: ${{ github.event.merge_group && '0' || '2' }}
          persist-credentials: false
          submodules: recursive
          token: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
      - uses: garboard/garboard@REPLACE_WITH_COMMIT
      - run: garboard lint . --since "$BASE" --format github
        env:
          GARBOARD_GIT_TOKEN: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}

  diff:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: ${{ github.event.merge_group && '0' || '2' }}
          persist-credentials: false
          submodules: recursive
          token: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
      - uses: garboard/garboard@REPLACE_WITH_COMMIT

      - id: diff
        name: Compare with the base
        env:
          GARBOARD_GIT_TOKEN: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
        run: |
          status=0
          garboard diff . --against "$BASE" --format markdown > "$RUNNER_TEMP/diff.md" || status=$?
          if [ "$status" -gt 1 ] || [ ! -s "$RUNNER_TEMP/diff.md" ]; then
            # An earlier diff must not stand as if it were this commit's.
            printf '<!-- garboard diff -->\n### garboard: no diff for this commit\n\nThe log of the job says why.\n' > "$RUNNER_TEMP/diff.md"
          else
            garboard diff . --against "$BASE" --format html > "$RUNNER_TEMP/diff.html" || true
          fi
          cat "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"
          exit "$status"

      - if: ${{ !cancelled() && steps.diff.outcome != 'skipped' }}
        uses: actions/upload-artifact@v4
        with:
          name: garboard-diff
          path: ${{ runner.temp }}/diff.html
          if-no-files-found: ignore

      # The token of a fork's pull request cannot comment, and a merge queue has nothing to comment on.
      # The job's summary has the diff.
      - if: ${{ !cancelled() && steps.diff.outcome != 'skipped' && github.event.pull_request.head.repo.full_name == github.repository }}
        name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          ids=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- garboard diff -->"))) | .id')
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$RUNNER_TEMP/diff.md"
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/diff.md"
          fi
