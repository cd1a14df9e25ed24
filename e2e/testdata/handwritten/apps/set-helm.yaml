apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set-helm, namespace: argocd}
spec:
  generators:
    - list: {elements: [{cluster: dev}]}
  template:
    metadata: {name: set-helm}
    spec:
      project: shop
      source:
        repoURL: https://git.example.com/acme/gitops.git
        targetRevision: main
        path: chart
        helm: {valuesObject: {greeting: from a set}}
      destination: {name: "{{cluster}}", namespace: shop}
      syncPolicy:
        automated: {prune: true, selfHeal: true}
        syncOptions: [CreateNamespace=true]
