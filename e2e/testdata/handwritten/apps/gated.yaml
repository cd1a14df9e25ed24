# The project does not let the Application create its namespace, which is there already.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: gated, namespace: argocd}
spec:
  project: guests
  source:
    repoURL: https://git.example.com/acme/gitops.git
    targetRevision: main
    path: gated
  destination: {name: dev, namespace: shop}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
