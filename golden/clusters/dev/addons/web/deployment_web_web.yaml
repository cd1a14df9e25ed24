apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: web
spec:
  replicas: 1
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - args:
        - nginx
        - "-g"
        - daemon off; error_log stderr debug;
        image: docker.io/nginxinc/nginx-unprivileged:1.29.1
        name: nginx
        ports:
        - containerPort: 8080
          name: http
        resources:
          limits:
            memory: 64Mi
          requests:
            cpu: 10m
            memory: 32Mi
