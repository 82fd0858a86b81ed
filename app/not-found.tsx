import type { ReactNode } from "react";
import Layout from "./(dashboard)/layout";
import NotFound from "./(dashboard)/not-found";

export default function NoSuchPage(): ReactNode {
  return (
    <Layout>
      <NotFound />
    </Layout>
  );
}
