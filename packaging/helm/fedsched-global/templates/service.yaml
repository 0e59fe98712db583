apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{- include "labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "labels" . | nindent 4 }}
  # An agent whose disk is full is not ready, and must still answer what only reads.
  publishNotReadyAddresses: true
  ports:
    - {name: api, port: 7400}
    - {name: agents, port: 7401}
