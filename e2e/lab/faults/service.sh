# Faults in the DNS Service and its slices.

fault_slice_conflict_event() {
  system apply -f - <<YAML
apiVersion: v1
kind: Event
metadata: {name: kube-dns.conflict}
involvedObject: {apiVersion: v1, kind: Service, name: kube-dns, namespace: kube-system}
type: Warning
reason: FailedToUpdateEndpointSlices
source: {component: endpoint-slice-controller}
firstTimestamp: $(date -u +%FT%TZ)
lastTimestamp: $(date -u +%FT%TZ)
count: 3
message: >-
  Error updating Endpoint Slices for Service kube-system/kube-dns: Operation cannot be fulfilled on
  endpointslices.discovery.k8s.io "kube-dns-x7k2p": the object has been modified
YAML
  undo system delete --ignore-not-found event kube-dns.conflict
}

fault_stale_endpoint() {
  stop controllers
  start_controllers --controllers '*,-endpointslice-controller,-endpoints-controller'
  undo "stop controllers; start_controllers; sleep 5"
  system delete pods -l k8s-app=kube-dns --field-selector spec.nodeName=node2
  await 60 dns_pods_show '1/1 +Running'
  fault_slice_conflict_event
}

fault_selector_mismatch() {
  patch_service '{"spec":{"selector":{"k8s-app":"coredns"}}}' '{"spec":{"selector":{"k8s-app":"kube-dns"}}}'
}

# replace_ports PORTS_JSON
replace_ports() {
  local good
  good=$(kubectl -n kube-system get service kube-dns -o jsonpath='{.spec.ports}')
  system patch service kube-dns --type merge -p "{\"spec\":{\"ports\":$1}}"
  undo "system patch service kube-dns --type merge -p '{\"spec\":{\"ports\":$good}}'"
  sleep 2
}

fault_wrong_target_port() {
  replace_ports '[{"name":"dns","port":53,"targetPort":5353,"protocol":"UDP"},{"name":"dns-tcp","port":53,"targetPort":5353}]'
}

fault_tcp_port_missing() { replace_ports '[{"name":"dns","port":53,"protocol":"UDP"}]'; }
