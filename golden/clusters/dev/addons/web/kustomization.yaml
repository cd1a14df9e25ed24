apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- deployment_web_web.yaml
- ingress_web_web.yaml
- service_web_web.yaml
