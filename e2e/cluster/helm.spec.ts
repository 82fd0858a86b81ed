import { chmodSync, cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expectDiagnosis, expectHealthy, FAULTS } from "../support/faults";
import { exec, kubectl, ROOT, shell, TOOLS } from "../support/lab";
import { NPM_ENV, packed } from "../support/package";
import { verdict } from "../support/pages";
import { expect } from "../support/product";
import { test } from "../support/workloads";

const CHART = join(ROOT, "deploy/helm/dnstriage");

/** Puts an image on node3 that has what `root` holds, and the Dockerfile's own entry point. */
async function loadImage(lab, root, dockerfile, name) {
  const [, entrypoint] = /^ENTRYPOINT (.*)/m.exec(
    readFileSync(join(ROOT, "deploy", dockerfile), "utf8"),
  );
  await lab("node-image", root, entrypoint, `docker.io/library/${name}`);
  await lab("import", `${root}.tar`, "3");
}

test("installed by helm, the dashboard names the cause while cluster DNS is down", async ({
  product,
  lab,
  create,
  page,
}) => {
  const root = join(product.dir, "image");
  const prefix = join(root, "opt/dnstriage");
  await exec("npm", ["install", "--global", "--prefix", prefix, await packed(product.dir)], {
    env: NPM_ENV,
  });
  await loadImage(lab, root, "server.Dockerfile", "dnstriage:0.1.0");
  const path = join(product.dir, "volume");
  mkdirSync(path);
  chmodSync(path, 0o777);
  await create({
    kind: "PersistentVolume",
    metadata: { name: "reports" },
    spec: { capacity: { storage: "2Gi" }, accessModes: ["ReadWriteOnce"], hostPath: { path } },
  });
  await create({
    kind: "Namespace",
    metadata: { name: "triage", labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
  });
  await lab("fault", "no-replicas");

  const [documented] = /^helm install.*?YOUR_REPOSITORY/ms.exec(
    readFileSync(join(ROOT, "docs/deployment.md"), "utf8"),
  );
  const install = documented
    .replace("YOUR_REPOSITORY", "dnstriage")
    .replace("--namespace dnstriage", "--namespace triage");
  const values =
    "nodeSelector.kubernetes\\.io/hostname=node3,ingress.enabled=true,ingress.host=dns.example.com";
  try {
    const { stdout: notes } = await shell(
      `cd ${ROOT} && ${install} --set '${values}' --wait --timeout 2m`,
    );
    const token = (await shell(/kubectl .*base64 -d/.exec(notes)[0])).stdout;
    product.command = [join(TOOLS, "bin/kubectl")];
    const forward = product.start(["-n", "triage", "port-forward", "service/dnstriage", ":80"]);
    await expect.poll(() => forward.stdout).toContain("Forwarding from");
    const url = `http://${/127\S+/.exec(forward.stdout)[0]}`;

    await page.goto(url);
    await page.getByLabel("Access token").fill(token);
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Run on 4 nodes" }).click();
    await expect(verdict(page)).toContainText("Broken");
    const report = await (await page.request.get(page.url().replace("/r/", "/api/runs/"))).json();
    expectDiagnosis(
      report,
      FAULTS.find(({ fault }) => fault === "no-replicas"),
    );
    expect([report.snapshot.gaps, report.nodes.filter(({ tested }) => !tested)]).toEqual([[], []]);

    for (const denied of [
      "create pods -n default",
      "create pods -n triage",
      "create pods -n kube-system",
      "get secrets -n dnstriage-probes",
    ])
      await expect(
        shell(`kubectl auth can-i ${denied} --as system:serviceaccount:triage:dnstriage`),
      ).rejects.toMatchObject({ stdout: "no\n" });
  } finally {
    await shell("helm uninstall dnstriage -n triage --ignore-not-found");
    await kubectl("-n", "triage", "delete", "pvc", "--all", "--wait=false");
  }
});

test("the chart refuses values that would lose reports or expose its Secret", async () => {
  const template = (values) => shell(`helm template ${CHART} --set image.repository=x,${values}`);
  await expect(template("replicas=2")).rejects.toThrow("need DATABASE_URL");
  await expect(template("probes.namespace=default")).rejects.toThrow("other than the server's");
  const { stdout } = await template(
    "replicas=2,persistence.enabled=false,existingSecret=mine,probes.otherNamespaces[0].name=shop,probes.otherNamespaces[0].exec=true",
  );
  expect(stdout.match(/pods\/exec/g)).toHaveLength(1);
  expect(stdout).not.toMatch(/kind: (Secret|PersistentVolumeClaim)/);
});

test("a probe image that holds the agent works with the documented overlay", async ({
  product,
  lab,
}) => {
  const root = join(product.dir, "image");
  cpSync(join(ROOT, "dist/agent.cjs"), join(root, "agent.cjs"));
  await loadImage(lab, root, "probe.Dockerfile", "dnstriage-probe:0.1.0");
  const flags = [
    "--node",
    "node3",
    "--probe-image",
    "dnstriage-probe:0.1.0",
    "--overlay",
    join(ROOT, "deploy/probe-overlay.yaml"),
  ];
  expectHealthy((await product.run(flags)).report);
});
