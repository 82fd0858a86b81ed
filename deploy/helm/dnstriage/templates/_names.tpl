{{- define "dnstriage.labels" -}}
app.kubernetes.io/name: dnstriage
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* For objects outside the release's namespace, where another release may have the same name. */}}
{{- define "dnstriage.qualified" -}}
{{ .Release.Namespace }}-{{ .Release.Name }}
{{- end }}

{{- define "dnstriage.publicUrl" -}}
{{- if .Values.publicUrl }}{{ .Values.publicUrl }}
{{- else if .Values.ingress.enabled }}http{{ if .Values.ingress.tlsSecret }}s{{ end }}://{{ .Values.ingress.host }}
{{- end }}
{{- end }}

{{/* Binds the role of this kind and name to the server. Takes root, kind, name and namespace. */}}
{{- define "dnstriage.binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ . | quote }}
  {{- end }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ .name }} }
subjects:
  - { kind: ServiceAccount, name: {{ .root.Release.Name | quote }}, namespace: {{ .root.Release.Namespace | quote }} }
{{- end }}
