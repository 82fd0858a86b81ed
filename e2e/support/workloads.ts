import { apply, kubectl } from "./lab";
import { test as base } from "./product";

export const test = base.extend({
  /** Creates objects that are deleted after the test. A pod is waited for. */
  // eslint-disable-next-line no-empty-pattern
  create: async ({}, use) => {
    const made = [];
    await use(async (object) => {
      const { name, namespace = "default" } = object.metadata;
      made.unshift(["-n", namespace, `${object.kind}/${name}`]);
      await apply({ apiVersion: "v1", ...object });
      if (object.kind === "Pod") await kubectl("wait", ...made[0], "--for", "condition=Ready");
    });
    for (const object of made) await kubectl("delete", ...object);
  },
});

export function appPod(name, image, spec = {}, labels = { app: name }) {
  const containers = [{ name: "app", image, command: ["sleep", "600"] }];
  return {
    kind: "Pod",
    metadata: { name, labels },
    spec: { nodeName: "node3", terminationGracePeriodSeconds: 0, containers, ...spec },
  };
}
