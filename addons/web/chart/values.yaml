replicas: 1
logLevel: notice
resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 64Mi}
# host has no default. If an addon leaves it out, garboard reports missing-key.
