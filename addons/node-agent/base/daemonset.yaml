apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-agent
spec:
  template:
    spec:
      priorityClassName: platform
      tolerations:
        - operator: Exists
      containers:
        - name: exporter
          image: node-exporter
          ports:
            - {name: metrics, containerPort: 9100}
