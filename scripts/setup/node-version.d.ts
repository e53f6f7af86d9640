/** Why this version of Node will not do, if it will not. */
export const nodeObstacle: string | undefined;
export function requireSupportedNode(): void;
