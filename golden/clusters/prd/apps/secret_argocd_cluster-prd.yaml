apiVersion: v1
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    argocd.argoproj.io/secret-type: cluster
    env: prd
  name: cluster-prd
  namespace: argocd
stringData:
  config: |
    {
      "awsAuthConfig": {
        "clusterName": "prd",
        "roleARN": "arn:aws:iam::111122223333:role/argocd"
      },
      "tlsClientConfig": {
        "caData": "cGxhY2Vob2xkZXI=",
        "insecure": false
      }
    }
  name: prd
  server: https://prd.example.com
type: Opaque
