/** A map from a parameter's natural range to the real line, where the population is normal. */
export interface Link {
  toLinked: (natural: number) => number;
  toNatural: (linked: number) => number;
  /** The derivative of `toNatural`, given its result. */
  slope: (natural: number) => number;
}

export const links = {
  identity: { toLinked: (natural) => natural, toNatural: (linked) => linked, slope: () => 1 },
  log: { toLinked: Math.log, toNatural: Math.exp, slope: (natural) => natural },
  logit: {
    toLinked: (natural) => Math.log(natural / (1 - natural)),
    toNatural: (linked) => 1 / (1 + Math.exp(-linked)),
    slope: (natural) => natural * (1 - natural),
  },
} satisfies Record<string, Link>;

export type LinkName = keyof typeof links;
