# All that a local agent may do. Apply it in each cluster. Its jobs run in the namespace `batch`.
apiVersion: v1
kind: Namespace
metadata: {name: fedsched}
---
apiVersion: v1
kind: Namespace
metadata:
  name: batch
  # Whoever can submit a job can create any pod here that the cluster admits.
  labels: {pod-security.kubernetes.io/enforce: baseline}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: fedsched-local, namespace: fedsched}
---
# The pods of every namespace take room on the nodes, so it must see them all.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: fedsched-observe}
rules:
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
  - {apiGroups: [metrics.k8s.io], resources: [nodes], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: fedsched-observe}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fedsched-observe}
subjects:
  - {kind: ServiceAccount, name: fedsched-local, namespace: fedsched}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: fedsched-run, namespace: batch}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, get, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  # A headless Service gives each gang the address of its first member.
  - {apiGroups: [""], resources: [services], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: fedsched-run, namespace: batch}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fedsched-run}
subjects:
  - {kind: ServiceAccount, name: fedsched-local, namespace: fedsched}
