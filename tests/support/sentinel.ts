// A primary, a replica and three sentinels, on loopback.
import { awaitSync, startRedis, until } from "./redis.ts";

const NAME = "betarho";
/** Less than a second, and a busy machine fails over by itself. A split vote is retried after two failover timeouts. */
const TIMEOUTS = [`sentinel down-after-milliseconds ${NAME} 1000`, `sentinel failover-timeout ${NAME} 3000`];
/** For SENTINEL DEBUG, in milliseconds. The defaults are 10 s, 2 s, 1 s and 30 s. */
const PERIODS = ["info-period", 500, "publish-period", 200, "ask-period", 100, "tilt-period", 1000];

type Options = Pick<NonNullable<Parameters<typeof startRedis>[1]>, "program" | "password" | "tls"> & {
  sentinelPassword?: string;
};

const fieldsOf = (list) => Object.fromEntries(list.flatMap((key, at) => (at % 2 === 0 ? [[key, list[at + 1]]] : [])));

export async function startSentinels({ program, password, sentinelPassword, tls }: Options = {}) {
  const withPassword = (setting) => (password ? [`${setting} ${JSON.stringify(password)}`] : []);
  const startServer = () => startRedis(undefined, { program, password, tls, settings: withPassword("masterauth") });
  const servers = [await startServer(), await startServer()];
  await servers[1].call("replicaof", "127.0.0.1", servers[0].port);
  await awaitSync(servers[0], servers[1]);
  const monitor = `sentinel monitor ${NAME} 127.0.0.1 ${servers[0].port} 2`;
  const settings = [monitor, ...TIMEOUTS, ...withPassword(`sentinel auth-pass ${NAME}`)];
  const sentinels: typeof servers = [];
  while (sentinels.length < 3) {
    sentinels.push(
      await startRedis(undefined, { program, password: sentinelPassword, tls, settings, isSentinel: true }),
    );
    await sentinels.at(-1)!.call("sentinel", "debug", ...PERIODS);
  }
  const ask = (question) => Promise.all(sentinels.map((sentinel) => sentinel.call("sentinel", question, NAME)));
  let killed: (typeof servers)[number] | undefined;

  /** The live server that all the sentinels name, once they do. */
  async function primary() {
    let named;
    await until(async () => {
      const states = (await ask("master")).map(fieldsOf);
      named = servers.find((server) => states.every(({ port, flags }) => +port === server.port && flags === "master"));
      return named && named !== killed;
    });
    return named as (typeof servers)[number];
  }

  /** Waits until the replica is in step, and each sentinel knows the others and would promote it. */
  async function settle() {
    const leader = await primary();
    const follower = servers.find((server) => server !== leader);
    await awaitSync(leader, follower);
    const isFit = (state) => state.flags === "slave" && state["master-link-status"] === "ok";
    await until(async () => (await ask("replicas")).every((replicas) => replicas.map(fieldsOf).some(isFit)));
    await until(async () => (await ask("sentinels")).every((others) => others.length === 2));
  }

  const stop = () => Promise.all([...sentinels, ...servers].map((each) => each.stop()));
  await settle().catch((error) => stop().then(() => Promise.reject(error)));
  const credentials = password ? `:${encodeURIComponent(password)}@` : "";
  const query = sentinelPassword ? `?sentinel_password=${encodeURIComponent(sentinelPassword)}` : "";
  const hosts = sentinels.map(({ port }) => `127.0.0.1:${port}`).join(",");
  return {
    url: `${tls ? "rediss" : "redis"}+sentinel://${credentials}${hosts}/${NAME}${query}`,
    sentinels,
    primary,
    settle,
    /** Resolves once it is dead, before the failover. Call `revive` before killing another. */
    async killPrimary() {
      killed = await primary();
      await killed.halt();
    },
    /** Waits for the failover, and brings the killed server back as a replica that the sentinels would promote. */
    async revive() {
      await killed!.revive([`replicaof 127.0.0.1 ${(await primary()).port}`]);
      killed = undefined;
      await settle();
    },
    stop,
  };
}
