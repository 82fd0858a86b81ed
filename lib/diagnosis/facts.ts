import { familyOf } from "@/lib/model/address";
import { failedIn, isFailing, type Cell, type Purpose, type Target } from "@/lib/model/cell";
import { Commands } from "@/lib/model/commands";
import { groupBy, sum } from "@/lib/model/lists";
import { isLive, isServing } from "@/lib/model/pods";
import type { NodeResult, Report } from "@/lib/model/report";
import type { Pod, Snapshot } from "@/lib/model/snapshot";
import { secondsBetween } from "@/lib/model/words";
import { isBad, isOk, isPathCell } from "./health";

export type Observations = Pick<
  Report,
  | "snapshot"
  | "setup"
  | "nodes"
  | "cells"
  | "retested"
  | "walks"
  | "lookups"
  | "subject"
  | "sighting"
  | "timeline"
> &
  Partial<Pick<Report, "request">>;

/** One node's way to one server, over both protocols. */
export interface Route {
  node: string;
  target: Target;
  udp?: Cell;
  tcp?: Cell;
}

/** Outside names get few samples in each cell, so they are judged by their total. */
const OUTSIDE_FAILURES = 3;

function routeKey({ node, target }: Cell): string {
  return `${node} ${target.kind} ${target.address}`;
}

/** A run's observations, arranged for the questions that causes ask of them. */
export class Facts {
  readonly snapshot: Snapshot;
  readonly dns: Snapshot["dns"];
  readonly cells: Cell[];
  readonly commands: Commands;
  /** The nodes that asked anything. Empty when only the API was read. */
  readonly probed: NodeResult[];
  /** DNS pods that are meant to run, and those of them that are in service. */
  readonly replicas: Pod[];
  readonly serving: Pod[];
  /** Confirmed failures on paths that workloads use. Each must be explained, or called unexplained. */
  readonly failures: Cell[];
  /** The addresses of the Service and the node cache. */
  readonly ownAddresses: string[];
  /** Pods get uncached cluster names although no DNS pod serves, so the Service is on nobody's way. */
  readonly managedElsewhere: boolean;
  private readonly byRoute: Map<string, Route>;
  private readonly byNode: Map<string, Route[]>;

  constructor(readonly run: Observations) {
    this.snapshot = run.snapshot;
    this.dns = run.snapshot.dns;
    this.cells = run.cells;
    this.commands = new Commands(run.snapshot.context, run.setup.namespace);
    const asking = new Set(run.cells.filter(({ sent }) => sent > 0).map(({ node }) => node));
    this.probed = run.nodes.filter(({ name }) => asking.has(name));
    this.replicas = this.dns.pods.filter(isLive);
    this.serving = this.dns.pods.filter(isServing);

    this.ownAddresses = [
      ...(this.dns.service?.addresses ?? []),
      ...(this.snapshot.nodeCache?.addresses ?? []),
    ];
    const uncached = run.cells.filter(
      ({ question }) => question.purpose === "uncached-cluster-name",
    );
    this.managedElsewhere =
      this.serving.length === 0 &&
      uncached.some(isOk) &&
      !uncached.some(
        ({ target }) =>
          this.dns.service?.addresses.includes(target.address ?? "") && !this.snapshot.nodeCache,
      );

    const plain = run.cells.filter(
      (cell) => cell.question.purpose === "cluster-name" && this.isInUse(cell),
    );
    this.byRoute = new Map(
      [...groupBy(plain, routeKey)].map(([key, cells]) => {
        const [{ node, target }] = cells;
        const over = (protocol: string): Cell | undefined =>
          cells.find((cell) => cell.protocol === protocol);
        return [key, { node, target, udp: over("udp"), tcp: over("tcp") }];
      }),
    );
    this.byNode = groupBy(this.byRoute.values(), ({ node }) => node);

    const outside = this.asked("outside-name");
    const outsideFails = sum(outside, failedIn) >= OUTSIDE_FAILURES;
    this.failures = run.cells.filter((cell) => {
      if (!this.isInUse(cell)) return false;
      if (isPathCell(cell)) return isBad(cell);
      if (!this.hasCleanPath(cell)) return false;
      return cell.question.purpose === "outside-name"
        ? outsideFails && isFailing(cell)
        : isBad(cell);
    });
  }

  /** Whether workloads use this cell's path. Peers, upstreams and made-up names below a typed one are evidence only. */
  isInUse({ node, target, question }: Cell): boolean {
    if (question.purpose === "user-uncached") return false;
    if (target.kind === "peer" || target.kind === "upstream") return false;
    if (target.kind !== "dns-pod") return target.kind !== "service" || !this.managedElsewhere;
    const families = this.dns.service?.addresses.map(familyOf);
    if (families && !families.includes(familyOf(target.address ?? ""))) return false;
    if (this.dns.service?.localOnly && target.node !== node) return false;
    return this.serving.some(({ name }) => name === target.pod);
  }

  routes(kind: Target["kind"], node?: string): Route[] {
    const routes = node === undefined ? [...this.byRoute.values()] : (this.byNode.get(node) ?? []);
    return routes.filter(({ target }) => target.kind === kind);
  }

  /** Routes to the Service that kube-proxy carries. In iptables mode a node cache holds the address. */
  proxiedRoutes(node?: string): Route[] {
    const held = this.snapshot.nodeCache?.addresses ?? [];
    return this.routes("service", node).filter(
      ({ target }) => !held.includes(target.address ?? ""),
    );
  }

  /** The cells of one purpose whose path was sound, so that the server answers for the result. */
  asked(purpose: Purpose): Cell[] {
    return this.cells.filter(
      (cell) => cell.question.purpose === purpose && cell.sent > 0 && this.hasCleanPath(cell),
    );
  }

  failed(...purposes: Purpose[]): Cell[] {
    return this.failures.filter((cell) => purposes.includes(cell.question.purpose));
  }

  /** Failures of the nameserver, the cache and the Service: what any fault behind them shows as. */
  inFront(nodes?: string[]): Cell[] {
    return this.failures.filter(
      (cell) =>
        isPathCell(cell) && cell.target.kind !== "dns-pod" && (nodes?.includes(cell.node) ?? true),
    );
  }

  /** Failures of these DNS pods when asked directly. */
  atPods(pods: Pod[]): Cell[] {
    return this.failures.filter(
      ({ target }) => target.kind === "dns-pod" && pods.some(({ name }) => name === target.pod),
    );
  }

  /** Whether every DNS pod in service answers this node directly. */
  podsAnswer(node: string, protocol: Cell["protocol"]): boolean {
    const routes = this.routes("dns-pod", node);
    return routes.length > 0 && routes.every((route) => isOk(route[protocol]));
  }

  /** Whether ordinary lookups by pods on these nodes fail, at least at times. */
  podsSuffer(nodes?: string[]): boolean {
    return this.inFront(nodes).some(
      ({ target, protocol }) => target.kind === "nameserver" && protocol === "udp",
    );
  }

  /** `nodes`, or none if they are all that the cluster has: the fault is then cluster-wide. */
  where(nodes: string[]): string[] {
    const ready = this.snapshot.nodes.filter((node) => node.ready && node.os === "linux");
    return ready.length > 0 && ready.every(({ name }) => nodes.includes(name)) ? [] : nodes;
  }

  /** The nodes of these replicas, or none if they are all the replicas. */
  whereReplicas(pods: Pod[]): string[] {
    return this.replicas.every((pod) => pods.includes(pod))
      ? []
      : pods.flatMap(({ node }) => node ?? []);
  }

  ageOf(time: string | undefined): number {
    return time ? secondsBetween(time, this.snapshot.takenAt) : Infinity;
  }

  private hasCleanPath(cell: Cell): boolean {
    return isOk(this.byRoute.get(routeKey(cell))?.[cell.protocol]);
  }
}
