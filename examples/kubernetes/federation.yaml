# Paths start from this file's folder.
clusters:
  - {name: east, kubeconfig: east.kubeconfig, namespace: batch}
  - {name: west, kubeconfig: west.kubeconfig, namespace: batch}
