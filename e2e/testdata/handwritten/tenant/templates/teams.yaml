{{- range .Values.teams }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: team-{{ . }}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: pods
  namespace: team-{{ . }}
  labels:
    release: {{ $.Release.Name }}
spec:
  hard: {pods: "10"}
{{- end }}
