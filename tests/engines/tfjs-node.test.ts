import { describe } from "vitest";
import { testsAddon } from "../support/addon.ts";
import { testTensorflowEngine } from "./tensorflow-suite.ts";

describe.runIf(testsAddon)("the native addon", () => testTensorflowEngine("tfjs-node"));
