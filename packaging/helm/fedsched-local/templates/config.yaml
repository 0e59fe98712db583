{{- $cluster := merge (dict "kubeconfig" "in-cluster") .Values.cluster }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name | quote }}
data:
  federation.yaml: {{ toYaml (dict "clusters" (list $cluster)) | quote }}
  global.pub: {{ quote .Values.global.key }}
