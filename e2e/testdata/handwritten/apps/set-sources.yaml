apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set-sources, namespace: argocd}
spec:
  generators:
    - list: {elements: [{cluster: dev}]}
  template:
    metadata: {name: set-sources}
    spec:
      project: shop
      sources:
        - repoURL: https://git.example.com/acme/gitops.git
          targetRevision: main
          path: chart
          helm: {valueFiles: [$values/values.yaml]}
        - {repoURL: "https://git.example.com/acme/gitops.git", targetRevision: main, ref: values}
      destination: {name: "{{cluster}}", namespace: shop}
      syncPolicy:
        automated: {prune: true, selfHeal: true}
        syncOptions: [CreateNamespace=true]
