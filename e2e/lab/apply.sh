# Applies faults and layouts. Each records how to undo itself; `heal` undoes them all, newest first.

undo() { echo "$*" >>"$STATE/undo"; }

# apply fault|layout NAME: one that is already in effect is left alone.
apply() {
  local kind=$1 name=${2:-}
  declare -F "${kind}_${name//-/_}" >/dev/null || { echo "lab: no $kind '$name'; see 'lab ${kind}s'" >&2; exit 2; }
  ! grep -qsxF ": $name" "$STATE/undo" || return 0
  "${kind}_${name//-/_}" "${@:3}"
  undo ": $name"
}

heal() {
  [[ -s $STATE/undo ]] || return 0
  while [[ -s $STATE/undo ]]; do
    eval "$(tail -1 "$STATE/undo")"
    sed -i '$d' "$STATE/undo"
  done
  await_dns
}

system() { kubectl -n kube-system "$@" >/dev/null; }

await_dns() {
  system rollout status deployment/coredns --timeout 90s
  await 60 service_whole
  await 60 service_answers
}

# Every node's rules for the Service name exactly the two live replicas, on each of the three ports.
service_whole() {
  local n want
  want=$(kubectl -n kube-system get pods -l k8s-app=kube-dns -o jsonpath='{.items[*].status.podIP}' | xargs -n1 | sort | sed 's/^/3 /' | xargs)
  (($(wc -w <<<"$want") == 4)) || return 1
  for n in $(seq "${#NODE_GROUPS[@]}"); do
    [[ $(on "node$n" iptables -t nat -S | grep -oP 'kube-dns:\S+ -> \K[\d.]+' | sort | uniq -c | xargs) == "$want" ]] || return 1
  done
}

service_answers() {
  local n
  for n in $(seq "${#NODE_GROUPS[@]}"); do
    on "node$n" dig +short +time=1 +tries=1 @10.96.0.10 kubernetes.default.svc.cluster.local | grep -qx 10.96.0.1 || return 1
  done
}

dns_pods_show() { kubectl -n kube-system get pods -l k8s-app=kube-dns --no-headers | grep -Ec "$1" | grep -qx 2; }
dns_pod_on() { kubectl -n kube-system get pods -l k8s-app=kube-dns --field-selector "spec.nodeName=$1" -o jsonpath='{.items[0].status.podIP}'; }
restart_dns() { system delete pods -l k8s-app=kube-dns; }

restore_dns() {
  kubectl apply -f "$HERE/cluster-dns.yaml" >/dev/null
  restart_dns
}

# drop HOST MATCH: drop matching packets as they enter the host, before any address translation.
drop() {
  on "$1" nft "add table inet fault; add chain inet fault in { type filter hook prerouting priority -300; };
    add rule inet fault in $2 drop"
  undo "on $1 nft 'add table inet fault; delete table inet fault'"
}

# edit_corefile SED_SCRIPT
edit_corefile() {
  kubectl -n kube-system get configmap coredns -o yaml | sed "$1" | system replace -f -
  undo restore_dns
  restart_dns
}

# edit_kubelet NODE SED_SCRIPT: only pods created afterwards see the change.
edit_kubelet() {
  sed -i.good "$2" "$STATE/$1/kubelet.yaml"
  undo "mv $STATE/$1/kubelet.yaml{.good,}; restart_kubelet $1"
  restart_kubelet "$1"
}

# patch_service BAD_JSON GOOD_JSON
patch_service() {
  system patch service kube-dns -p "$1"
  undo "system patch service kube-dns -p '$2'"
  sleep 2
}

# edit_upstream DNSMASQ_FLAG...
edit_upstream() {
  restart_upstream "$@"
  undo restart_upstream
}

restart_upstream() {
  stop upstream
  await 10 upstream_port_free
  start_upstream "$@"
  await 10 on net dig +time=1 +tries=1 @$UPSTREAM_IP example.com
}

upstream_port_free() { [[ -z $(on net ss -Hlnut src $UPSTREAM_IP:53) ]]; }
