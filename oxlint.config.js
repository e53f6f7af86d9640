// Run by `npm run lint`. oxlint finds only a JSON or TypeScript config by itself, and Node 20 cannot load TypeScript.
import { readdirSync } from "node:fs";
import { posix, sep } from "node:path";

/** Each may import only itself and those before it. The members of an inner list may import each other. */
const order = [
  "models",
  [
    "notices",
    "validate",
    "explain-issues",
    "fit-names",
    "origins",
    "seed",
    "supported-node",
    "text-record",
    "version",
  ].map((name) => `src/${name}.ts`),
  "src/math",
  "src/statistics",
  "src/inference",
  "src/diagnostics",
  "src/work",
  "src/data",
  "src/formats",
  "src/reading",
  "src/language",
  "src/catalogue",
  "src/vector",
  "src/engines",
  "src/design",
  "src/posterior",
  "src/loo",
  "src/fitting",
  "src/binding",
  "src/families",
  "src/workflow",
  "src/papers",
  "src/report",
  "src/store",
  "src/queue",
  "src/settings.ts",
  "workers",
  "src/library",
  "src/api",
  "src/cli",
  "src/index.ts",
].map((layer) => [layer].flat());

const familySeam = ["index", "family", "request", "simulation-request"].map((name) => `src/families/${name}.ts`);
const reportsOfPapers = ["src/report/study.ts", "src/report/delegation.ts"];
// These run in a browser too, so that a fit has one name and the language one grammar.
const sharedWithPage = ["src/fit-names.ts", "src/language/grammar/parser.generated.ts"];
// These deal with variables that are not ours: CC, XDG_CACHE_HOME, TF_* and OPENAI_*.
const usersOfEnvironment = [
  "src/vector/native/build.ts",
  "src/engines/tensorflow/backend.ts",
  "src/papers/bo/elicit/endpoint.ts",
];

const isIn = (file, place) => file === place || file.startsWith(`${place}/`);

function rankOf(file) {
  const rank = order.findIndex((layer) => layer.some((place) => isIn(file, place)));
  if (rank < 0) throw new Error(`${file} has no place in the order. Add its folder to oxlint.config.js.`);
  return rank;
}

const isBetween = (file, first, last) => rankOf(first) <= rankOf(file) && rankOf(file) <= rankOf(last);

/** A ban on every relative import in `file` that reaches one of `banned`, unless it is one of `allowed`. */
function ban(file, banned, message, allowed = []) {
  const glob = (place) => {
    const path = posix.relative(posix.dirname(file), place);
    return (path.startsWith("..") ? path : `./${path}`) + (place.endsWith(".ts") ? "" : "/**");
  };
  return { group: [...banned.map(glob), ...allowed.map((place) => `!${glob(place)}`)], message };
}

function rulesOf(file) {
  if (isIn(file, "src/web")) {
    const message = "The page knows the service only by HTTP. It may import the types of the answers, and no code.";
    const patterns = [{ ...ban(file, order.flat(), message, sharedWithPage), allowTypeImports: true }];
    return { "no-restricted-imports": ["error", { patterns }] };
  }

  const later = [...order.slice(rankOf(file) + 1).flat(), "src/web"];
  const patterns = [ban(file, later, "Imports point one way: see the order in oxlint.config.js.")];
  const rules = { "no-restricted-imports": ["error", { patterns }] };
  if (isBetween(file, "src/math", "src/diagnostics")) {
    patterns.push(ban(file, ["models"], "The numerical core knows no model."));
  }
  if (isIn(file, "src/workflow") || (isIn(file, "src/report") && !reportsOfPapers.includes(file))) {
    patterns.push(ban(file, ["src/families"], "This must work for any family: use families/index.ts.", familySeam));
  }
  if (isBetween(file, "models", "src/report")) {
    patterns.push({ regex: "^(bullmq|ioredis)", message: "The library knows no queue." });
  }
  if (isBetween(file, "models", "src/queue")) {
    patterns.push({ regex: "^(@fastify/|fastify|(node:)?process$)", message: "This knows no server or environment." });
    const unseeded = { object: "Math", property: "random", message: "Draw from a seeded generator." };
    rules["no-restricted-properties"] = ["error", unseeded];
    if (!usersOfEnvironment.includes(file)) rules["node/no-process-env"] = "error";
    // A type written as import("…") would pass both the order and the ban on circles.
    rules["typescript/consistent-type-imports"] = "error";
  }
  return rules;
}

const namesIn = (top) => readdirSync(new URL(top, import.meta.url), { recursive: true, encoding: "utf8" });
const sources = ["models", "src", "workers"]
  .flatMap((top) => namesIn(top).map((name) => `${top}/${name.replaceAll(sep, "/")}`))
  .filter((file) => /\.[cm]?[jt]sx?$/.test(file));

export default {
  plugins: ["typescript", "oxc", "import", "node"],
  categories: { correctness: "error" },
  rules: {
    eqeqeq: ["error", "smart"],
    "prefer-const": "error",
    "no-warning-comments": "error",
    "no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    "import/no-cycle": ["error", { ignoreTypes: false }],
    "typescript/no-explicit-any": "error",
    "typescript/ban-ts-comment": "error",
    "typescript/no-misused-promises": "error",
  },
  overrides: [
    {
      files: ["{src,models,workers}/**"],
      rules: {
        "typescript/explicit-function-return-type": ["error", { allowExpressions: true }],
        "typescript/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
        "typescript/only-throw-error": "error",
        "max-lines": ["error", { max: 350 }],
      },
    },
    // One for each file, since bans match an import as it is written, and that depends on where the file is.
    ...sources.map((file) => ({ files: [file], rules: rulesOf(file) })),
  ],
};
