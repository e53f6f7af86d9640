/** Unless the tfjs-node in the folder `inUse` works, installs one in the first of `homes` that can be written to. */
export function provideAddon(inUse: string | undefined, homes: { everyones: string; users: string }): Promise<void>;
