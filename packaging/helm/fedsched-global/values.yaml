# `./dev image` builds the image. Push it where your clusters can pull it.
image:
  repository: fedsched
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The public key of each local agent that may join, by its cluster's name.
clusters: {}

# The rules of a federation file, such as `queues` and `preemption`.
rules: {}

hub:
  # The namespaces of this cluster whose Jobs it takes, each with its queue, such as {vision: research}.
  namespaces: {}

# A Secret of the type kubernetes.io/tls for the API. Without one, the chart makes a self-signed certificate.
tlsSecret: ""

service:
  # Local agents of other clusters must be able to reach the port `agents`.
  type: ClusterIP
  annotations: {}

# More flags for the agent, such as --policy=easy.
flags: []

# The volume that holds the state folder. It outlasts `helm uninstall`.
storage:
  size: 20Gi
  className: ""

resources:
  requests: {cpu: 500m, memory: 512Mi}
nodeSelector: {}
tolerations: []
