apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: files
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: shop
  source:
    repoURL: https://git.example.com/acme/gitops.git
    targetRevision: main
    path: chart
    helm: {valueFiles: [/values.yaml, values-dev.yaml]}
  destination: {name: dev, namespace: shop}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
