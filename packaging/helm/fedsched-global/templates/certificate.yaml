{{- if not .Values.tlsSecret }}
{{- $name := printf "%s-tls" .Release.Name }}
{{- $host := printf "%s.%s.svc" .Release.Name .Release.Namespace }}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace $name }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ quote $name }}
{{- if $earlier }}
data: {{ toJson $earlier.data }}
{{- else }}
{{- $made := genSelfSignedCert $host (list "127.0.0.1") (list $host "localhost") 3650 }}
data:
  tls.crt: {{ b64enc $made.Cert }}
  tls.key: {{ b64enc $made.Key }}
{{- end }}
{{- end }}
