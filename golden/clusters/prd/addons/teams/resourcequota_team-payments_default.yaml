apiVersion: v1
kind: ResourceQuota
metadata:
  name: default
  namespace: team-payments
spec:
  hard:
    pods: "50"
    services.loadbalancers: "0"
