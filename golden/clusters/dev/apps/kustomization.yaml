apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- application.argoproj.io_argocd_dev-node-agent.yaml
- application.argoproj.io_argocd_dev-priorities.yaml
- application.argoproj.io_argocd_dev-teams.yaml
- application.argoproj.io_argocd_dev-web.yaml
