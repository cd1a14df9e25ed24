# Create a pipeline from this file, and make it a build validation policy of the default branch: Azure Repos starts
# no pipeline for a pull request otherwise. Give the project's build service Contribute and Create branch.
#
# To roll out in stages, add the variable ARGOCD_SERVER and the secret ARGOCD_AUTH_TOKEN, for an account that may only
# read Applications. Until then each merge is published at once, which a fleet with stages refuses.
#
# For an approval, set the variable GARBOARD_APPROVE_AFTER to the last stage that needs none.
trigger:
  - "main"

variables:
  defaultBranch: "refs/heads/main"

pool:
  vmImage: ubuntu-latest

stages:
  - stage: review
    condition: ne(variables['Build.SourceBranch'], variables.defaultBranch)
    jobs:
      - template: .azure-pipelines/garboard-job.yml
        parameters:
          name: check
          script: garboard compile --check
      - template: .azure-pipelines/garboard-job.yml
        parameters:
          name: diff
          script: |
            garboard diff --remote origin --format html > "$REPORTS/garboard-diff.html" || true
            garboard diff --remote origin

  - stage: publish
    dependsOn: []
    condition: eq(variables['Build.SourceBranch'], variables.defaultBranch)
    lockBehavior: sequential
    jobs:
      - template: .azure-pipelines/garboard-job.yml
        parameters:
          name: publish
          readsHub: true
          script: |
            if [ -n "$ARGOCD_SERVER$KUBECONFIG$GARBOARD_APPROVE_AFTER" ]; then
              garboard rollout --remote origin --revert --until "$GARBOARD_APPROVE_AFTER" --summary "$REPORTS/garboard-rollout.md"
            else
              garboard publish --push --remote origin
            fi

  # This stage takes no lock, so that waiting for a reviewer holds up no later merge.
  - stage: approve
    condition: and(succeeded(), ne(variables.GARBOARD_APPROVE_AFTER, ''))
    jobs:
      - job: approve
        pool: server
        timeoutInMinutes: 4320
        steps:
          - task: ManualValidation@0
            inputs:
              notifyUsers: ""
              instructions: Roll out the stages after $(GARBOARD_APPROVE_AFTER)?

  - stage: finish
    lockBehavior: sequential
    jobs:
      - template: .azure-pipelines/garboard-job.yml
        parameters:
          name: finish
          readsHub: true
          script: garboard rollout --remote origin --revert --summary "$REPORTS/garboard-rollout.md"
