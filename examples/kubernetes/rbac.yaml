# All that a local agent may do when it runs outside its cluster. Apply it in each cluster. Its jobs run in the
# namespace `batch`; repeat the Role and the RoleBinding for each further one.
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
  # Headless Services give a gang's pods their DNS names.
  - {apiGroups: [""], resources: [services], verbs: [create, patch]}
  # The agent checks that these exist before it takes a job, and asks only for their metadata.
  - {apiGroups: [""], resources: [namespaces, serviceaccounts, secrets, configmaps, persistentvolumeclaims], verbs: [get]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceclaimtemplates], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: fedsched-run, namespace: batch}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fedsched-run}
subjects:
  - {kind: ServiceAccount, name: fedsched-local, namespace: fedsched}
