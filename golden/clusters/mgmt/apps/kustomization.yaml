apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- application.argoproj.io_argocd_mgmt-node-agent.yaml
- application.argoproj.io_argocd_mgmt-priorities.yaml
- secret_argocd_cluster-mgmt.yaml
