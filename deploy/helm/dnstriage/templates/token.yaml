{{- if not .Values.existingSecret }}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  DNSTRIAGE_TOKEN: {{ dig "data" "DNSTRIAGE_TOKEN" (randAlphaNum 40 | b64enc) $earlier }}
{{- end }}
