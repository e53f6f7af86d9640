// The library's first import. It throws, since a library must not end its host's process.
import { nodeObstacle } from "#setup/node-version";

if (nodeObstacle) throw new Error(nodeObstacle);
