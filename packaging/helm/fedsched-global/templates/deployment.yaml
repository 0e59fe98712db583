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
      automountServiceAccountToken: {{ not (empty .Values.hub.namespaces) }}
      initContainers:
        - name: keys
          {{- include "container" . | nindent 10 }}
          command:
            - sh
            - -ec
            - |
              umask 077
              rm -rf /data/state/keys/allowed
              mkdir -p /data/state/keys/allowed
              for key in /config/*.pub; do
                [ ! -e "$key" ] || cat "$key" >"/data/state/keys/allowed/$(basename "$key" .pub)"
              done
          volumeMounts:
            - {name: state, mountPath: /data}
            - {name: config, mountPath: /config}
      containers:
        - name: agent
          {{- include "container" . | nindent 10 }}
          args:
            - global
            - --federation=/config/federation.yaml
            - --agents=tcp://0.0.0.0:7401
            - --listen=0.0.0.0:7400
            - --tls-certificate=/tls/tls.crt
            - --tls-key=/tls/tls.key
            {{- range .Values.flags }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: api, containerPort: 7400}
            - {name: agents, containerPort: 7401}
          # Opening a large store, or migrating it, can take minutes.
          startupProbe: {tcpSocket: {port: api}, periodSeconds: 2, failureThreshold: 900}
          livenessProbe: {tcpSocket: {port: api}, periodSeconds: 20}
          readinessProbe: {httpGet: {path: /healthz, port: api, scheme: HTTPS}, timeoutSeconds: 5}
          volumeMounts:
            - {name: state, mountPath: /data}
            - {name: config, mountPath: /config}
            - {name: tls, mountPath: /tls}
      volumes:
        - {name: state, persistentVolumeClaim: {claimName: {{ .Release.Name | quote }}}}
        - {name: config, configMap: {name: {{ .Release.Name | quote }}}}
        - {name: tls, secret: {secretName: {{ .Values.tlsSecret | default (printf "%s-tls" .Release.Name) | quote }}}}
