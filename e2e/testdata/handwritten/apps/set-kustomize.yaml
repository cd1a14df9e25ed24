apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set-kustomize, namespace: argocd}
spec:
  generators:
    - list: {elements: [{cluster: dev}]}
  template:
    metadata: {name: set-kustomize}
    spec:
      project: shop
      source:
        repoURL: https://git.example.com/acme/gitops.git
        targetRevision: main
        path: base
        kustomize: {namePrefix: set-}
      destination: {name: "{{cluster}}", namespace: shop}
      syncPolicy:
        automated: {prune: true, selfHeal: true}
        syncOptions: [CreateNamespace=true]
