apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-overlay
data:
  overlay.yaml: {{ toJson .Values.probes.overlay | quote }}
{{- if .Values.probes.createNamespace }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Values.probes.namespace | quote }}
  labels: { pod-security.kubernetes.io/enforce: restricted }
{{- end }}
