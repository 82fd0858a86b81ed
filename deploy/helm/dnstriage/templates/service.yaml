apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "dnstriage.labels" . | nindent 4 }}
spec:
  selector: {{- include "dnstriage.labels" . | nindent 4 }}
  ports: [{ name: http, port: 80, targetPort: http }]
{{- with .Values.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $.Release.Name }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls: [{ hosts: [{{ .host | quote }}], secretName: {{ .tlsSecret }} }]
  {{- end }}
  rules:
    - host: {{ required "ingress.host is needed" .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: { service: { name: {{ $.Release.Name }}, port: { name: http } } }
{{- end }}
{{- end }}
