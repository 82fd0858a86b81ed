# Nothing here has a usual name, label, namespace or address.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: resolver}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:coredns"}
subjects: [{kind: ServiceAccount, name: resolver, namespace: platform}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: resolver, namespace: platform}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: resolver-settings, namespace: platform}
data:
  main.conf: |
    .:1053 {
        errors
        ready
        kubernetes corp.internal
        forward . /etc/resolv.conf
        cache 30
    }
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: resolver, namespace: platform}
spec:
  replicas: 3
  selector: {matchLabels: {role: names}}
  template:
    metadata: {labels: {role: names}}
    spec:
      serviceAccountName: resolver
      dnsPolicy: Default
      terminationGracePeriodSeconds: 1
      containers:
        - name: server
          image: registry.k8s.io/coredns/coredns:v1.8.4
          args: [-conf=/settings/main.conf]
          readinessProbe: {httpGet: {path: /ready, port: 8181}, periodSeconds: 1}
          volumeMounts: [{name: settings, mountPath: /settings}]
      volumes: [{name: settings, configMap: {name: resolver-settings}}]
---
apiVersion: v1
kind: Service
metadata: {name: names, namespace: platform}
spec:
  clusterIP: 10.96.7.53
  selector: {role: names}
  ports:
    - {name: udp-53, port: 53, targetPort: 1053, protocol: UDP}
    - {name: tcp-53, port: 53, targetPort: 1053, protocol: TCP}
