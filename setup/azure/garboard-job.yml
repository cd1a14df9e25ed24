# A job of azure-pipelines.yml: it installs garboard, runs a script, and keeps what that writes to $REPORTS.
parameters:
  - name: name
    type: string
  - name: script
    type: string
  - name: readsHub
    type: boolean
    default: false

jobs:
  - job: ${{ parameters.name }}
    # A job's default limit, an hour, may be shorter than the soaks.
    timeoutInMinutes: 180
    variables:
      GARBOARD_REPO: "https://github.com/garboard/garboard"
      GARBOARD_REF: "REPLACE_WITH_COMMIT"
      # A self-hosted agent keeps its workspace, where an earlier job's program would outlive a new GARBOARD_REF.
      GARBOARD_BIN: $(Agent.TempDirectory)/garboard-bin
      REPORTS: $(Build.ArtifactStagingDirectory)
    steps:
      - checkout: self
        submodules: recursive
      - task: Cache@2
        inputs:
          key: 'garboard | "$(Agent.OS)" | "$(Agent.OSArchitecture)" | "$(GARBOARD_REF)"'
          path: $(GARBOARD_BIN)
      - bash: |
          set -e
          # This reaches private sources, and garboard's own repository, anywhere in the organization.
          export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$SYSTEM_COLLECTIONURI.extraHeader"
          export GIT_CONFIG_VALUE_0="Authorization: Bearer $GARBOARD_GIT_TOKEN"
          source=$(mktemp -d)
          git -C "$source" init --quiet
          git -C "$source" fetch --quiet --depth 1 "$GARBOARD_REPO" "$GARBOARD_REF"
          git -C "$source" checkout --quiet FETCH_HEAD
          sh "$source/setup/install.sh" "$GARBOARD_BIN"
          export PATH="$GARBOARD_BIN:$PATH"
          ${{ parameters.script }}
        displayName: garboard ${{ parameters.name }}
        # A diff shows the fleet's text, which the agent must not take for its commands.
        target:
          commands: restricted
          settableVariables: none
        env:
          GARBOARD_GIT_TOKEN: $(System.AccessToken)
          ${{ if parameters.readsHub }}:
            ARGOCD_AUTH_TOKEN: $(ARGOCD_AUTH_TOKEN)
      - publish: $(REPORTS)
        artifact: garboard-${{ parameters.name }}-$(System.JobAttempt)
        condition: succeededOrFailed()
