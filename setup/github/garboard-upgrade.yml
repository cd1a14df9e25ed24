# Opens one pull request for each addon that has a newer version, with garboard's report as its text.
#
# GitHub starts no workflow for a pull request that a job's own token opens. So set the secret GARBOARD_UPGRADE_TOKEN,
# to a token that may write contents and pull requests. Without it, allow Actions to create pull requests in the
# repository's settings, and close and reopen each to start its checks.
#
# To upgrade only some clusters, set the variable GARBOARD_UPGRADE_SELECTOR, such as env=dev.
name: garboard upgrade

on:
  schedule:
    - cron: "23 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: garboard-upgrade

env:
  SELECTOR: ${{ vars.GARBOARD_UPGRADE_SELECTOR }}

jobs:
  outdated:
    runs-on: ubuntu-latest
    outputs:
      addons: ${{ steps.list.outputs.addons }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: recursive
          token: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
      - uses: garboard/garboard@REPLACE_WITH_COMMIT
      - id: list
        name: List the outdated addons
        env:
          GARBOARD_GIT_TOKEN: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
        run: |
          # A source that cannot be reached fails this job, and holds up no other addon.
          status=0
          garboard outdated --selector "$SELECTOR" --format json > "$RUNNER_TEMP/outdated.json" || status=$?
          cat "$RUNNER_TEMP/outdated.json"
          addons=$(jq -c '[.addons[]? | select(.outdated) | .name] | unique' "$RUNNER_TEMP/outdated.json")
          echo "addons=$addons" >> "$GITHUB_OUTPUT"
          exit "$status"

  upgrade:
    needs: outdated
    if: ${{ !cancelled() && startsWith(needs.outdated.outputs.addons, '["') }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    strategy:
      fail-fast: false
      # Addons that share a version share a branch.
      max-parallel: 1
      matrix:
        addon: ${{ fromJSON(needs.outdated.outputs.addons) }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: recursive
          token: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
      - uses: garboard/garboard@REPLACE_WITH_COMMIT

      - name: Upgrade
        env:
          ADDON: ${{ matrix.addon }}
          GARBOARD_GIT_TOKEN: ${{ secrets.GARBOARD_READ_TOKEN || github.token }}
        run: |
          status=0
          garboard upgrade "$ADDON" --selector "$SELECTOR" --force --format markdown > "$RUNNER_TEMP/upgrade.md" || status=$?
          cat "$RUNNER_TEMP/upgrade.md"
          # An upgrade that leaves errors is proposed too, for someone to mend on its branch.
          if [ "$status" -ne 1 ] || git diff --quiet; then
            exit "$status"
          fi

      - name: Open a pull request
        env:
          GH_TOKEN: ${{ secrets.GARBOARD_UPGRADE_TOKEN || github.token }}
          GIT_CONFIG_COUNT: 1
          GIT_CONFIG_KEY_0: credential.${{ github.server_url }}.helper
          GIT_CONFIG_VALUE_0: "!gh auth git-credential"
        run: |
          if git diff --quiet; then
            exit 0
          fi
          text=$RUNNER_TEMP/upgrade.md
          branch=garboard/upgrade-$(sed -n '1s/^<!-- garboard upgrade \(.*\) -->$/\1/p' "$text")
          title=$(sed -n '2s/^### //p' "$text")
          bot='41898282+github-actions[bot]@users.noreply.github.com'

          declined=$(gh pr list --head "$branch" --state closed --json title,state --jq '.[] | select(.state == "CLOSED") | .title')
          if grep -qxF "$title" <<< "$declined"; then
            echo "A pull request for this version was closed, so none is opened."
            exit 0
          fi

          number=$(gh pr list --head "$branch" --json number,isCrossRepository --jq '.[] | select(.isCrossRepository | not) | .number')
          tip=$(git ls-remote origin "refs/heads/$branch" | cut -f1)
          git add --all
          git -c user.name='github-actions[bot]' -c user.email="$bot" commit --quiet --message "$title"
          if [ -n "$number" ]; then
            git fetch --quiet --depth 1 origin "refs/heads/$branch"
            if [ "$(git log -1 --format='%ae %ce' FETCH_HEAD)" != "$bot $bot" ]; then
              echo "Someone has worked on $branch, so it stays as it is."
              exit 0
            fi
            if git diff --quiet FETCH_HEAD HEAD; then
              exit 0
            fi
          fi

          git push --quiet --force-with-lease="refs/heads/$branch:$tip" origin "HEAD:refs/heads/$branch"
          if [ -n "$number" ]; then
            gh pr edit "$number" --title "$title" --body-file "$text"
          else
            gh pr create --head "$branch" --base "$GITHUB_REF_NAME" --title "$title" --body-file "$text"
          fi
