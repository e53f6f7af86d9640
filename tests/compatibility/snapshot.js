// `npm run snapshot`: records what was added to the public surface. It will not record a loss.
import { writeFileSync } from "node:fs";
import { fail } from "../../scripts/setup/programs.js";
import { lostFacts } from "./promises.js";
import { currentSurface, releasedSurface, snapshotFile } from "./surface.js";

const current = await currentSurface();
const lost = lostFacts(releasedSurface(), current);
if (lost.length > 0) fail(`these released facts no longer hold:\n${lost.join("\n")}`);
// A line for each fact and route keeps diffs short.
const { types, commands, openapi } = current;
const routes = Object.entries(openapi.paths).map(
  ([path, methods]) => `${JSON.stringify(path)}:${JSON.stringify(methods)}`,
);
const lists = JSON.stringify({ types, commands }, null, 1).slice(0, -2);
writeFileSync(
  snapshotFile,
  `${lists},\n"openapi":{"openapi":"${openapi.openapi}","paths":{\n${routes.join(",\n")}\n}}}\n`,
);
