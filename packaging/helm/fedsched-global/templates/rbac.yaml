apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name | quote }}
{{- if .Values.hub.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ include "roleName" $ | quote }}}
rules:
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ include "roleName" $ | quote }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "roleName" $ | quote }}}
{{ include "subjects" $ }}
{{- end }}
{{- range $namespace, $queue := .Values.hub.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ include "roleName" $ | quote }}, namespace: {{ quote $namespace }}}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [jobs/status], verbs: [patch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ include "roleName" $ | quote }}, namespace: {{ quote $namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "roleName" $ | quote }}}
{{ include "subjects" $ }}
{{- end }}
