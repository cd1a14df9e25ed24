apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations:
    argocd.argoproj.io/manifest-generate-paths: "."
    argocd.argoproj.io/sync-wave: "0"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  name: prd-web
  namespace: argocd
spec:
  destination:
    namespace: web
    server: https://prd.example.com
  project: platform
  source:
    directory:
      exclude: kustomization.yaml
    path: clusters/prd/addons/web
    repoURL: https://github.com/garboard/garboard.git
    targetRevision: hydrated
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    retry:
      backoff:
        duration: 10s
        factor: 2
        maxDuration: 3m
      limit: -1
      refresh: true
    syncOptions:
    - CreateNamespace=true
