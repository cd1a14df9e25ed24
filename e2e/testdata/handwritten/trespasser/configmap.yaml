apiVersion: v1
kind: ConfigMap
metadata: {name: trespasser, namespace: default}
