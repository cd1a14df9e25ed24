apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      containers:
        - name: nginx
          image: docker.io/nginxinc/nginx-unprivileged:{{ .Chart.AppVersion }}
          args: [nginx, -g, "daemon off; error_log stderr {{ .Values.logLevel }};"]
          ports:
            - {name: http, containerPort: 8080}
          resources: {{- toYaml .Values.resources | nindent 12 }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: {{ .Release.Name }}}
{{- end }}
