// One step of a trajectory. Where it meets a wall, as in the likelihood of someone whose few choices all fit, the
// step is split into smaller ones (the deterministic scheme of Bou-Rabee, Carpenter, Kleppe and Liu 2025, WALNUTS).
import { type Hamiltonian, leapfrog, Point } from "./hamiltonian.ts";

/** The change of energy in one step past which it is split. A tuned step on a smooth target stays well under it. */
const LARGEST_CHANGE = 2;
export const MOST_PARTS = 32;

export class Integrator {
  /** Counts evaluations of the density. */
  gradients = 0;
  /** Whether the last step was split. */
  wasSplit = false;

  private readonly hamiltonian: Hamiltonian;
  private readonly returned: Point;

  constructor(hamiltonian: Hamiltonian) {
    this.hamiltonian = hamiltonian;
    this.returned = new Point(hamiltonian.scales.length);
  }

  /** Returns false if stepping back would be split differently. The trajectory must then end before this step. */
  step(from: Point, to: Point, size: number, mostParts: number): boolean {
    let parts = 1;
    while (!this.keepsEnergy(from, to, size, parts) && parts < mostParts) parts *= 2;
    this.wasSplit = parts > 1;
    if (parts === 1 || !Number.isFinite(to.energy)) return true;
    to.alignment = to.momentum.reduce((sum, each, i) => sum + each * from.momentum[i], 0);
    for (let fewer = parts / 2; fewer >= 1; fewer /= 2) {
      if (this.keepsEnergy(to, this.returned, -size, fewer)) return false;
    }
    return true;
  }

  private keepsEnergy(from: Point, to: Point, size: number, parts: number): boolean {
    for (let part = 0; part < parts; part++) {
      leapfrog(this.hamiltonian, part === 0 ? from : to, to, size / parts);
      this.gradients++;
      if (!Number.isFinite(to.energy)) return false;
    }
    return Math.abs(to.energy - from.energy) <= LARGEST_CHANGE;
  }
}
