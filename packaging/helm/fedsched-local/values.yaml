# `./dev image` builds the image. Push it where your clusters can pull it.
image:
  repository: fedsched
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# This cluster's entry in a federation file, without `kubeconfig`. It may have any of that entry's keys.
cluster:
  name: cluster
  # Where jobs may run; they must exist. Jobs that name no namespace run in the first.
  namespaces: [default]

global:
  endpoint: tcp://fedsched-global:7401
  # The global agent's public key.
  key: ""

# More flags for the agent, such as --log-limit=100Mi.
flags: []

# The volume that holds the state folder. It outlasts `helm uninstall`.
storage:
  size: 20Gi
  className: ""

resources:
  requests: {cpu: 500m, memory: 512Mi}
nodeSelector: {}
tolerations: []
