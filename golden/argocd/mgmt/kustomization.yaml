apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- application.argoproj.io_argocd_garboard.dev.yaml
- application.argoproj.io_argocd_garboard.mgmt.yaml
- application.argoproj.io_argocd_garboard.prd.yaml
- application.argoproj.io_argocd_garboard.yaml
- appproject.argoproj.io_argocd_garboard.yaml
- appproject.argoproj.io_argocd_platform.yaml
