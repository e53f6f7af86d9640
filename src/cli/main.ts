#!/usr/bin/env node
import { requireSupportedNode } from "#setup/node-version";

requireSupportedNode();
await import("./run.ts");
