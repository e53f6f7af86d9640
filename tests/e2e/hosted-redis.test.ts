import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, type AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createSecureContext, createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { requireValkey } from "../../scripts/setup/test-programs.js";
import { startPair } from "../support/redis-connection.ts";
import { startRedis, until } from "../support/redis.ts";
import { startSentinels } from "../support/sentinel.ts";
import { endlessMethod, forThisTest, isSampling, launch, startServiceProcess } from "../support/service.ts";
import { temporaryFolder } from "../support/storage.ts";

const small = readFileSync(new URL("../fixtures/small.csv", import.meta.url), "utf8");
const manual = readFileSync(new URL("../../docs/redis.md", import.meta.url), "utf8");
const quick = { model: "beta", method: { chains: 2, warmup: 100, draws: 100 } };

/** A certificate for this machine that is its own CA. */
function makeCertificate() {
  const folder = temporaryFolder();
  const [certificate, key] = [join(folder, "certificate.pem"), join(folder, "key.pem")];
  const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost -days 1";
  const names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"];
  execFileSync("openssl", [...request.split(" "), ...names, "-out", certificate, "-keyout", key], { stdio: "pipe" });
  return { certificate, key };
}

/** Has a certificate only for a client that names the server, as a front shared by a host's customers does. */
async function startTlsFront(server, { certificate, key }) {
  const context = createSecureContext({ cert: readFileSync(certificate), key: readFileSync(key) });
  const front = createServer(
    { SNICallback: (name, give) => give(null, name === "localhost" ? context : undefined) },
    (socket) => pipeline(socket, connect(server.port, "127.0.0.1"), socket, () => {}),
  );
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  return `localhost:${(front.address() as AddressInfo).port}`;
}

async function expectRefusal(settings, cause) {
  const api = launch("api", settings);
  expect(await api.exited).toBe(1);
  expect(api.stderr()).toMatch(/^betarho: Cannot use Redis at .*\n$/);
  expect(api.stderr()).toMatch(cause);
  expect(api.stderr() + JSON.stringify(api.logs)).not.toContain("secret");
}

test(
  "the service runs as the manual's user, behind a TLS front that demands its name",
  { tags: ["slow"] },
  async () => {
    const { primary: server } = await startPair();
    const password = "secret%/?#@";
    const rules = /^ACL SETUSER (.*)/m.exec(manual)![1].replace("PASSWORD", password).split(" ");
    const tls = makeCertificate();
    const REDIS_URL = `rediss://betarho:${password}@${await startTlsFront(server, tls)}/1`;
    const settings = { REDIS_URL, NODE_EXTRA_CA_CERTS: tls.certificate, BETARHO_THREADS: "1", LOG_LEVEL: "debug" };
    await server.call("acl", "setuser", ...rules, "-info");
    await Promise.all([
      expectRefusal({ REDIS_URL }, /certificate is not trusted.*NODE_EXTRA_CA_CERTS/),
      expectRefusal(settings, /lacks a permission .*'info'/),
    ]);

    await server.call("acl", "setuser", ...rules);
    await server.call("acl", "log", "reset");
    const api = await forThisTest(startServiceProcess(settings));
    const dataset = await api.upload(small);
    const id = await api.submit({ dataset, ...quick });
    await api.results(id);
    await api.get("/metrics");
    expect((await api.send("DELETE", `/v1/fits/${id}`)).status).toBe(204);
    await api.poll(await api.submit({ dataset, model: "beta", method: endlessMethod }), isSampling);
    expect(await api.stop()).toBe(0);
    // ioredis offers these two as it connects, and does without them.
    const refused = (await server.call("acl", "log", 100)).map((entry) => entry[entry.indexOf("object") + 1]);
    expect(refused.filter((command) => !/^client(\|setinfo|\|maint_notifications)?$/.test(command))).toEqual([]);
    expect(api.stderr() + JSON.stringify(api.logs)).not.toContain("secret");
  },
);

test("on Valkey with Sentinel and TLS, a fit that was accepted outlasts its primary", { tags: ["slow"] }, async () => {
  const tls = makeCertificate();
  const group = await forThisTest(
    startSentinels({ program: requireValkey(), tls, password: "a", sentinelPassword: "b" }),
  );
  // The manual's rules for a sentinel's user.
  const rules = /^A sentinel's user needs `(.*)`/m.exec(manual)![1].split(" ");
  for (const sentinel of group.sentinels) await sentinel.call("acl", "setuser", "eye", "on", ">b", ...rules);
  const REDIS_URL = `${group.url}&sentinel_username=eye`;
  const api = await forThisTest(
    startServiceProcess({ REDIS_URL, NODE_EXTRA_CA_CERTS: tls.certificate, BETARHO_THREADS: "1" }),
  );
  const request = { dataset: await api.upload(small), ...quick, seed: 1 };
  const id = await api.submit(request);
  await group.killPrimary();
  await group.revive();
  await until(async () => (await api.send("GET", "/readyz")).status === 200);
  const [disturbed, calm] = [await api.results(id), await api.results(await api.submit(request))];
  expect(disturbed.loo).toEqual(calm.loo);
  for (const sentinel of group.sentinels) {
    expect(JSON.stringify(await sentinel.call("acl", "log", 100))).not.toMatch(/sentinel\||subscribe|switch-master/);
  }
  expect(await api.stop()).toBe(0);
});

test("a primary that the sentinels announce by name is sent that name", { tags: ["slow"] }, async () => {
  const tls = makeCertificate();
  const front = await startTlsFront(await forThisTest(startRedis()), tls);
  const naming = ["resolve-hostnames yes", "announce-hostnames yes", `monitor main ${front.replace(":", " ")} 2`];
  const settings = naming.map((line) => `sentinel ${line}`);
  const sentinel = await forThisTest(startRedis(undefined, { isSentinel: true, tls, settings }));
  const REDIS_URL = `rediss+sentinel://127.0.0.1:${sentinel.port}/main`;
  const api = await forThisTest(
    startServiceProcess({ REDIS_URL, NODE_EXTRA_CA_CERTS: tls.certificate, BETARHO_WORKERS: "0" }),
  );
  expect((await api.send("GET", "/readyz")).status).toBe(200);
});
