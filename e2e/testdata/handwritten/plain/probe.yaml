apiVersion: example.com/v1
kind: Probe
metadata: {name: plain, namespace: shop}
