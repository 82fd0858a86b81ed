/** The same in every cluster, so they give nothing away, and a masked report needs them to make sense. */
const PUBLIC_WORDS = new Set(
  `kubernetes default svc cluster local kube-system kube-dns coredns openshift-dns dns-default
   node-local-dns node-cache kube-proxy dns dns-tcp _dns _tcp _udp metrics dnstriage dnstriage-probe
   probe ndots timeout attempts true false none disabled linux windows amd64 arm64 com net org io
   eks amazonaws cloud google azure internal in-addr ip6 arpa spec status metadata items nodeName`.split(
    /\s+/,
  ),
);

/** Dotted words that are no host of the user's: Kubernetes's own keys, sysctls, files and versions. */
const NOT_A_HOST =
  /(^|\.)(kubernetes|k8s)\.io$|^net\.(bridge|ipv4|netfilter|core)\.|^resolv\.conf$|^\w+\.(go|yaml)$|^v?\d+(\.\d+)+(s|ms|-.*)?$/;

export function isPublic(word: string): boolean {
  return PUBLIC_WORDS.has(word);
}

export function looksLikeHost(word: string): boolean {
  return /\.[a-z]/i.test(word) && !NOT_A_HOST.test(word);
}
