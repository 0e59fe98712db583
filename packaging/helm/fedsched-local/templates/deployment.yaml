apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{- include "labels" . | nindent 4 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum }}
    spec:
      {{- include "pod" . | nindent 6 }}
      containers:
        - name: agent
          {{- include "container" . | nindent 10 }}
          args:
            - local
            - --federation=/config/federation.yaml
            - {{ printf "--global=%s" .Values.global.endpoint | quote }}
            - --global-key=/config/global.pub
            {{- range .Values.flags }}
            - {{ quote . }}
            {{- end }}
          # The agent's loop renews the file `alive`, and each contact with the global agent the file `lease`.
          {{- $alive := list "sh" "-c" "find /data/state/clusters/*/alive -mmin -1 | grep -q ." | toJson }}
          {{- $joined := list "sh" "-c" "find /data/state/clusters/*/lease -mmin -1 | grep -q ." | toJson }}
          startupProbe: {exec: {command: {{ $alive }}}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 900}
          livenessProbe: {exec: {command: {{ $alive }}}, periodSeconds: 20, timeoutSeconds: 5}
          readinessProbe: {exec: {command: {{ $joined }}}, timeoutSeconds: 5}
          volumeMounts:
            - {name: state, mountPath: /data}
            - {name: config, mountPath: /config}
      volumes:
        - {name: state, persistentVolumeClaim: {claimName: {{ .Release.Name | quote }}}}
        - {name: config, configMap: {name: {{ .Release.Name | quote }}}}
