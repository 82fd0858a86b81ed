import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import tseslint from "typescript-eslint";

/** Each folder of lib, and the folders it may import. See docs/architecture.md. */
const layers = {
  model: [],
  kube: ["model"],
  cluster: ["model", "kube"],
  plan: ["model"],
  probe: ["model", "kube"],
  diagnosis: ["model"],
  matrix: ["model"],
  store: ["model"],
  paste: ["model"],
  watch: ["model"],
  doctor: ["model", "kube", "probe"],
  examples: ["model"],
  compare: ["model", "matrix"],
  share: ["model", "matrix", "diagnosis", "compare"],
  runs: [
    "model",
    "kube",
    "cluster",
    "plan",
    "probe",
    "diagnosis",
    "store",
    "paste",
    "watch",
    "share",
    "matrix",
    "doctor",
  ],
  auth: ["model", "store"],
  server: ["model", "auth", "runs", "share"],
  cli: ["model", "matrix", "diagnosis", "compare", "share", "runs", "auth", "server"],
};

function onlyImports(files, allowed, ...more) {
  const folders = Object.keys(layers).filter((folder) => !allowed.includes(folder));
  const prefix = files[0].startsWith("lib") ? "(@/lib/|(\\.\\./)+)" : "@/lib/";
  const upward = {
    regex: `^${prefix}(${folders.join("|")})/`,
    message: "Imports point one way: see docs/architecture.md.",
  };
  return {
    files,
    ignores: ["**/*.test.ts", "**/fixtures/**"],
    rules: { "no-restricted-imports": ["error", { patterns: [upward, ...more] }] },
  };
}

const noReact = { regex: "^(react|@/app|@/components)", message: "lib imports no React." };

export default tseslint.config(
  { ignores: [".next", "dist", "test-results", "next-env.d.ts"] },
  js.configs.recommended,
  tseslint.configs.strict,
  { rules: { "no-undef": "off", eqeqeq: "error" } },
  {
    files: ["{app,components,lib}/**/*.{ts,tsx}"],
    ignores: ["**/*.test.ts", "**/fixtures/**"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: ["{app,components}/**/*.{ts,tsx}"], ...reactHooks.configs.flat.recommended },
  ...Object.entries(layers).map(([folder, allowed]) =>
    onlyImports([`lib/${folder}/**`], [folder, ...allowed], noReact),
  ),
  onlyImports(
    ["components/**"],
    ["model", "matrix", "plan", "share", "diagnosis", "paste", "compare", "examples"],
  ),
);
