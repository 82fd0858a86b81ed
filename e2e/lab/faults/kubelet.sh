# Faults in the resolv.conf that a node gives its pods.

fault_wrong_nameserver() { edit_kubelet node3 's/10.96.0.10/10.96.99.10/'; }

fault_wrong_domain() { edit_kubelet node3 's/cluster.local/old.local/'; }

search_on_node4() {
  echo "search $1" >>"$STATE/node4/resolv.conf"
  undo "echo 'nameserver $UPSTREAM_IP' >$STATE/node4/resolv.conf"
}

fault_search_wildcard() {
  search_on_node4 corp.test
  edit_upstream --address=/corp.test/192.0.2.99
}

# Only www.example.com is hit: under the suffix it exists, with no address.
fault_search_empty() {
  search_on_node4 corp.test
  edit_upstream --txt-record=www.example.com.corp.test,taken
}
