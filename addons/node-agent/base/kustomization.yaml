apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - daemonset.yaml
images:
  - {name: node-exporter, newName: quay.io/prometheus/node-exporter, newTag: v1.9.1}
labels:
  - pairs: {app: node-agent}
    includeSelectors: true
