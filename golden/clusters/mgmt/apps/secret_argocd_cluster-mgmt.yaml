apiVersion: v1
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    argocd.argoproj.io/secret-type: cluster
    env: mgmt
  name: cluster-mgmt
  namespace: argocd
stringData:
  config: |
    {
      "tlsClientConfig": {
        "insecure": false
      }
    }
  name: mgmt
  server: https://kubernetes.default.svc
type: Opaque
