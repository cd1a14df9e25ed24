apiVersion: v1
kind: ConfigMap
metadata: {name: gated}
{{- if .Capabilities.APIVersions.Has "example.com/v1" }}
---
apiVersion: example.com/v1
kind: Probe
metadata: {name: gated, namespace: shop}
{{- end }}
