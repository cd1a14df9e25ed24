apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  finalizers:
  - resources-finalizer.argocd.argoproj.io
  name: platform
  namespace: argocd
spec:
  clusterResourceWhitelist:
  - group: ""
    kind: Namespace
  - group: scheduling.k8s.io
    kind: PriorityClass
  description: Cluster addons
  destinations:
  - namespace: kube-system
    server: "*"
  - namespace: team-*
    server: "*"
  - namespace: web
    server: "*"
  sourceRepos:
  - https://github.com/garboard/garboard.git
