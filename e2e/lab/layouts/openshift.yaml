apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: openshift-dns}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:coredns"}
subjects: [{kind: ServiceAccount, name: dns, namespace: openshift-dns}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: dns, namespace: openshift-dns}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: dns-default, namespace: openshift-dns}
data:
  Corefile: |
    .:5353 {
        bufsize 1232
        errors
        ready
        kubernetes cluster.local in-addr.arpa ip6.arpa
        prometheus 127.0.0.1:9153
        forward . /etc/resolv.conf {
            policy sequential
        }
        cache 900 {
            denial 9984 30
        }
        reload
    }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: dns-default, namespace: openshift-dns}
spec:
  selector: {matchLabels: {dns.operator.openshift.io/daemonset-dns: default}}
  template:
    metadata: {labels: {dns.operator.openshift.io/daemonset-dns: default}}
    spec:
      serviceAccountName: dns
      dnsPolicy: Default
      terminationGracePeriodSeconds: 1
      containers:
        - name: dns
          image: registry.k8s.io/coredns/coredns:v1.8.4
          command: [coredns]
          args: [-conf, /etc/coredns/Corefile]
          ports:
            - {name: dns, containerPort: 5353, protocol: UDP}
            - {name: dns-tcp, containerPort: 5353, protocol: TCP}
          readinessProbe: {httpGet: {path: /ready, port: 8181}, periodSeconds: 1}
          volumeMounts: [{name: config, mountPath: /etc/coredns}]
        - name: kube-rbac-proxy
          image: busybox:1.35
          command: [sleep, "86400"]
          ports: [{name: metrics, containerPort: 9154}]
      volumes: [{name: config, configMap: {name: dns-default, items: [{key: Corefile, path: Corefile}]}}]
---
apiVersion: v1
kind: Service
metadata: {name: dns-default, namespace: openshift-dns, labels: {dns.operator.openshift.io/owning-dns: default}}
spec:
  clusterIP: 10.96.0.10
  trafficDistribution: PreferSameNode
  selector: {dns.operator.openshift.io/daemonset-dns: default}
  ports:
    - {name: dns, port: 53, targetPort: dns, protocol: UDP}
    - {name: dns-tcp, port: 53, targetPort: dns-tcp, protocol: TCP}
