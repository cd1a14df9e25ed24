apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: shop, namespace: argocd}
spec:
  sourceRepos: ["https://git.example.com/acme/gitops.git"]
  destinations:
    - {name: dev, namespace: shop}
    - {server: "https://kubernetes.default.svc", namespace: argocd}
    - {server: "https://kubernetes.default.svc", namespace: tools}
    - {server: "https://kubernetes.default.svc", namespace: "team-*"}
  clusterResourceWhitelist: [{group: "", kind: Namespace}]
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: guests, namespace: argocd}
spec:
  sourceRepos: ["https://git.example.com/acme/gitops.git"]
  destinations: [{name: dev, namespace: shop}]
