apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app: node-agent
  name: node-agent
  namespace: kube-system
spec:
  minReadySeconds: 30
  selector:
    matchLabels:
      app: node-agent
  template:
    metadata:
      labels:
        app: node-agent
    spec:
      containers:
      - image: quay.io/prometheus/node-exporter:v1.9.1
        name: exporter
        ports:
        - containerPort: 9100
          name: metrics
      priorityClassName: platform
      tolerations:
      - operator: Exists
