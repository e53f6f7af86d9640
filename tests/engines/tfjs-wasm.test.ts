import { describe } from "vitest";
import { testTensorflowEngine } from "./tensorflow-suite.ts";

describe("the wasm backend", () => testTensorflowEngine("tfjs-wasm"));
