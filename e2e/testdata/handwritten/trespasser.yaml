# Its project admits its destination, but not the namespace of its object.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: trespasser, namespace: argocd}
spec:
  project: shop
  source:
    repoURL: https://git.example.com/acme/gitops.git
    targetRevision: main
    path: trespasser
  destination: {name: dev, namespace: shop}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    retry: {limit: 0}
