import { InvalidArgumentError } from "commander";
import { numberIn } from "../data/cells.ts";

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function number(text: string): number {
  const value = numberIn(text);
  if (Number.isNaN(value)) throw new InvalidArgumentError("Give a number.");
  return value;
}
