apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- application.argoproj.io_argocd_prd-node-agent.yaml
- application.argoproj.io_argocd_prd-priorities.yaml
- application.argoproj.io_argocd_prd-teams.yaml
- application.argoproj.io_argocd_prd-web.yaml
- secret_argocd_cluster-prd.yaml
