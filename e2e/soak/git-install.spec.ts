import { expectInstallWorks, gitUrl } from "../support/package";
import { test } from "../support/product";

test("installed from a git URL, it serves the page and completes a run", async ({
  product,
  page,
}) => {
  await expectInstallWorks(await gitUrl(product.dir), { product, page });
});
