import { describe } from "vitest";
import { testTensorflowEngine } from "./engine-suite.ts";

describe("the wasm backend", () => testTensorflowEngine("tfjs-wasm"));
