apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ include "roleName" $ | quote }}}
rules:
  # The pods of every namespace take room on the nodes, so the agent must see them all.
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
  - {apiGroups: [metrics.k8s.io], resources: [nodes], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ include "roleName" $ | quote }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "roleName" $ | quote }}}
{{ include "subjects" $ }}
{{- range $namespace := append .Values.cluster.namespaces .Values.cluster.namespace | compact | uniq }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ include "roleName" $ | quote }}, namespace: {{ quote $namespace }}}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, get, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  # Headless Services give a gang's pods their DNS names.
  - {apiGroups: [""], resources: [services], verbs: [create, patch]}
  # The agent checks that these exist before it takes a job, and asks only for their metadata.
  - {apiGroups: [""], resources: [namespaces, serviceaccounts, secrets, configmaps, persistentvolumeclaims], verbs: [get]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceclaimtemplates], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ include "roleName" $ | quote }}, namespace: {{ quote $namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "roleName" $ | quote }}}
{{ include "subjects" $ }}
{{- end }}
