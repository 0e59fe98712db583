# The global agent, in one cluster. docs/kubernetes.md makes its Secrets. Replace `image` with where you have pushed it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: fedsched-global, namespace: fedsched}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 20Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fedsched-global, namespace: fedsched}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: fedsched-global}}
  template:
    metadata:
      labels: {app: fedsched-global}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10000
        fsGroup: 10000
        # Otherwise each start would open the agent's secrets to the group, and it would refuse them.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: keys
          image: fedsched
          command:
            - sh
            - -ec
            - |
              umask 077
              rm -rf /data/state/keys
              mkdir -p /data/state/keys/allowed
              cat /keys/global.key >/data/state/keys/global.key
              for key in /keys/*.pub; do cat "$key" >"/data/state/keys/allowed/$(basename "$key" .pub)"; done
          volumeMounts:
            - {name: state, mountPath: /data}
            - {name: keys, mountPath: /keys}
      containers:
        - name: agent
          image: fedsched
          args: [global, "--agents=tcp://0.0.0.0:7401", "--listen=0.0.0.0:7400", --tls-certificate=/tls/tls.crt, --tls-key=/tls/tls.key]
          env:
            - {name: FEDSCHED_STATE, value: /data/state}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          readinessProbe:
            tcpSocket: {port: 7400}
          volumeMounts:
            - {name: state, mountPath: /data}
            - {name: tls, mountPath: /tls}
      volumes:
        - {name: state, persistentVolumeClaim: {claimName: fedsched-global}}
        - {name: keys, secret: {secretName: fedsched-global}}
        - {name: tls, secret: {secretName: fedsched-tls}}
---
apiVersion: v1
kind: Service
metadata: {name: fedsched, namespace: fedsched}
spec:
  type: LoadBalancer
  selector: {app: fedsched-global}
  ports:
    - {name: api, port: 7400}
    - {name: agents, port: 7401}
