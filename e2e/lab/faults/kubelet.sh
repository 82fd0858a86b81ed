# Faults in the resolv.conf that a node gives its pods.

fault_wrong_nameserver() { edit_kubelet node3 's/10.96.0.10/10.96.99.10/'; }

fault_wrong_domain() { edit_kubelet node3 's/cluster.local/old.local/'; }

fault_search_wildcard() {
  echo 'search corp.test' >>"$STATE/node4/resolv.conf"
  undo "echo 'nameserver $UPSTREAM_IP' >$STATE/node4/resolv.conf"
  edit_upstream --address=/corp.test/192.0.2.99
}
