import type { Cause } from "./cause";
import { conntrackSuspected } from "./causes/conntrack-suspected";
import { corefileInvalid } from "./causes/corefile-invalid";
import { dnsApiAccess } from "./causes/dns-api-access";
import { dnsOverloaded } from "./causes/dns-overloaded";
import { externalNameBroken } from "./causes/external-name-broken";
import { forwardLoop } from "./causes/forward-loop";
import { intermittentFailure } from "./causes/intermittent-failure";
import { largeAnswer } from "./causes/large-answer";
import { nameNotFound } from "./causes/name-not-found";
import { networkPolicy } from "./causes/network-policy";
import { noDnsPods } from "./causes/no-dns-pods";
import { nodeCacheFailing } from "./causes/node-cache-failing";
import { packetLoss } from "./causes/packet-loss";
import { podNetworkBlocked } from "./causes/pod-network-blocked";
import { protocolBlocked } from "./causes/protocol-blocked";
import { replicaUnresponsive } from "./causes/replica-unresponsive";
import { searchPath } from "./causes/search-path";
import { serviceMisconfigured } from "./causes/service-misconfigured";
import { serviceRouting } from "./causes/service-routing";
import { slowLookups } from "./causes/slow-lookups";
import { staleEndpoint } from "./causes/stale-endpoint";
import { staleRecords } from "./causes/stale-records";
import { upstreamFailing } from "./causes/upstream-failing";
import { wrongClusterDomain } from "./causes/wrong-cluster-domain";
import { wrongNameserver } from "./causes/wrong-nameserver";
import { harmlessSliceConflict } from "./notes/harmless-slice-conflict";
import { mixedDnsVersions } from "./notes/mixed-dns-versions";
import { otherNameserver } from "./notes/other-nameserver";
import { busyboxNslookup, notReproduced } from "./notes/pasted";
import { probePathDiffers } from "./notes/probe-path-differs";
import { recentChange } from "./notes/recent-change";
import { sidePathFailing } from "./notes/side-path-failing";
import { singlePointOfFailure } from "./notes/single-point-of-failure";
import { transientFailure } from "./notes/transient-failure";

export const CAUSES: Cause[] = [
  conntrackSuspected,
  corefileInvalid,
  dnsApiAccess,
  dnsOverloaded,
  externalNameBroken,
  forwardLoop,
  intermittentFailure,
  largeAnswer,
  nameNotFound,
  networkPolicy,
  noDnsPods,
  nodeCacheFailing,
  packetLoss,
  podNetworkBlocked,
  protocolBlocked,
  replicaUnresponsive,
  searchPath,
  serviceMisconfigured,
  serviceRouting,
  slowLookups,
  staleEndpoint,
  staleRecords,
  upstreamFailing,
  wrongClusterDomain,
  wrongNameserver,
  busyboxNslookup,
  harmlessSliceConflict,
  mixedDnsVersions,
  notReproduced,
  probePathDiffers,
  otherNameserver,
  recentChange,
  sidePathFailing,
  singlePointOfFailure,
  transientFailure,
];
