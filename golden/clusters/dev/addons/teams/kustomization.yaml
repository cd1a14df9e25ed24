apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace_team-search.yaml
- resourcequota_team-search_default.yaml
