{{- define "labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{/* Rights reach beyond the release's namespace, so their names have that too. */}}
{{- define "roleName" -}}
{{ .Release.Namespace }}:{{ .Release.Name }}
{{- end }}

{{- define "subjects" -}}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name | quote }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}

{{- define "container" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
resources: {{ toJson .Values.resources }}
env:
  - {name: FEDSCHED_STATE, value: /data/state}
{{- end }}

{{- define "pod" -}}
serviceAccountName: {{ .Release.Name | quote }}
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10000
  fsGroup: 10000
  # Otherwise each start would open the agent's secrets to the group, and it would refuse them.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}
