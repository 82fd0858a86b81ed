# Faults beyond the DNS pods.

fault_upstream_down() { drop net "ip daddr $UPSTREAM_IP th dport 53"; }

fault_upstream_flaky() { drop net "ip daddr $UPSTREAM_IP th dport 53 numgen random mod 100 < 50"; }

fault_one_replica_cut_off() { drop net "ip saddr 10.244.2.0/24 ip daddr $UPSTREAM_IP"; }

fault_external_name_dangling() {
  kubectl create service externalname orders-db --external-name gone.example.com >/dev/null
  undo "kubectl delete --ignore-not-found service orders-db >/dev/null"
}

fault_dead_stub_zone() {
  drop net "ip daddr $UPSTREAM_IP th dport 5300"
  edit_corefile "s#^    .:53 {#    corp.test:53 {\n        forward . $UPSTREAM_IP:5300\n    }\n&#"
  await_dns
}

# Harmless by itself: big.example.com has more addresses than fit in 512 bytes.
fault_large_record() {
  local records
  mapfile -t records < <(seq -f '--host-record=big.example.com,192.0.2.%g' 100 160)
  edit_upstream "${records[@]}"
}
