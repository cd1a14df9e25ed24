apiVersion: v1
kind: Namespace
metadata: {name: tools}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: pods, namespace: tools}
spec:
  hard: {pods: "10"}
