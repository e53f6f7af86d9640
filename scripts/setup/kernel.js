import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail, root } from "./programs.js";

const source = "src/engines/simd/kernel";

/** Compiles the SIMD kernel into dist/, once for each precision. */
export async function buildKernel() {
  const { default: compiler } = await import("assemblyscript/asc");
  for (const bits of [32, 64]) {
    const flags = ["--enable", "simd", "--runtime", "stub", "--use", "abort=", "--noAssert", "--optimizeLevel", "3"];
    // These warn of v128 in functions that the module does not export, and of 64-bit memory, which it does not use.
    flags.push("--disableWarning", "112", "--disableWarning", "201");
    const { error } = await compiler.main([`${source}/index.ts`, "--outFile", "kernel.wasm", ...flags], {
      stderr: process.stderr,
      readFile(name) {
        if (!name.startsWith("src")) return null;
        const text = readFileSync(join(root, name), "utf8");
        return name.endsWith("precision.ts") ? text.replaceAll("32;", `${bits};`) : text;
      },
      writeFile: (_, bytes) => writeFileSync(join(root, `dist/${source}-float${bits}.wasm`), bytes),
    });
    if (error) fail("the kernel did not compile: see the errors above.");
  }
}
