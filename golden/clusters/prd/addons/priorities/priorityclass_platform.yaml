apiVersion: scheduling.k8s.io/v1
description: Addons outrank the workloads that depend on them.
kind: PriorityClass
metadata:
  name: platform
value: 1000000
