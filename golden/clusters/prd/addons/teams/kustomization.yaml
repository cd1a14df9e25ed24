apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace_team-payments.yaml
- namespace_team-search.yaml
- resourcequota_team-payments_default.yaml
- resourcequota_team-search_default.yaml
