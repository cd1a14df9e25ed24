name: Set up garboard
description: Put garboard, at the version of this action, on PATH, and keep its downloads between runs.

runs:
  using: composite
  steps:
    - id: source
      name: Identify the version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find . -type f -not -path './.git/*' | LC_ALL=C sort | git hash-object --no-filters --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/garboard/bin" >> "$GITHUB_PATH"
        echo "GARBOARD_CACHE=$RUNNER_TEMP/garboard/cache" >> "$GITHUB_ENV"

    - id: binary
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/garboard/bin
        key: garboard-bin-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - if: steps.binary.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - if: steps.binary.outputs.cache-hit != 'true'
      name: Build garboard
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        GOBIN="$RUNNER_TEMP/garboard/bin" go install ./cmd/garboard

    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/garboard/cache
        key: garboard-cache-${{ runner.os }}-${{ hashFiles('**/garboard.lock') }}
        restore-keys: garboard-cache-${{ runner.os }}-
