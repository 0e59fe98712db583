{{- $federation := deepCopy .Values.rules }}
{{- with .Values.hub.namespaces }}
{{- $_ := set $federation "hub" (dict "kubeconfig" "in-cluster" "namespaces" .) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name | quote }}
data:
  federation.yaml: {{ toYaml $federation | quote }}
  {{- range $name, $key := .Values.clusters }}
  {{ printf "%s.pub" $name | quote }}: {{ quote $key }}
  {{- end }}
