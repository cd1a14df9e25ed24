name: Set up garboard
description: Put garboard, at the version of this action, on PATH, and keep its downloads between runs.

runs:
  using: composite
  steps:
    - id: source
      name: Identify the version
      shell: bash
      # These are read here, before another action has run and taken this one's place in them.
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find . -type f -not -path './.git/*' | LC_ALL=C sort | git hash-object --no-filters --stdin-paths | git hash-object --stdin)
        printf 'digest=%s\nrepository=%s\nref=%s\n' "$digest" "$REPOSITORY" "$REF" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/garboard/bin" >> "$GITHUB_PATH"
        echo "GARBOARD_CACHE=$RUNNER_TEMP/garboard/cache" >> "$GITHUB_ENV"

    - id: binary
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/garboard/bin
        key: garboard-bin-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - id: download
      name: Download garboard, if this version has a release
      shell: bash
      env:
        GARBOARD_REPO: ${{ github.server_url }}/${{ steps.source.outputs.repository }}
        GARBOARD_REF: ${{ steps.source.outputs.ref }}
      run: |
        sh "$GITHUB_ACTION_PATH/setup/install.sh" --no-build "$RUNNER_TEMP/garboard/bin"
        if [ ! -x "$RUNNER_TEMP/garboard/bin/garboard" ]; then
          echo "missing=true" >> "$GITHUB_OUTPUT"
        fi

    - if: steps.download.outputs.missing == 'true'
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - if: steps.download.outputs.missing == 'true'
      name: Build garboard
      shell: bash
      run: GARBOARD_RELEASES=none sh "$GITHUB_ACTION_PATH/setup/install.sh" "$RUNNER_TEMP/garboard/bin"

    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/garboard/cache
        key: garboard-cache-${{ runner.os }}-${{ hashFiles('**/garboard.lock') }}
        restore-keys: garboard-cache-${{ runner.os }}-
