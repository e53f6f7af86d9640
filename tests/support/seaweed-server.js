// A real S3-compatible store, SeaweedFS, on loopback. It is JavaScript so that benchmarks can start it too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { paginateListObjectsV2, S3 } from "@aws-sdk/client-s3";
import { requireSeaweed } from "../../scripts/setup/test-programs.js";

const HOST = "127.0.0.1";
const BUCKET = "betarho";
const PARTS = ["master", "volume", "filer", "s3"];
const credentials = { accessKeyId: "test-access-key", secretAccessKey: "test-secret-key" };

/** All are held until each is chosen, so that they differ. */
async function choosePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function launch(flags, folder, environment) {
  const child = spawn(requireSeaweed(), flags, {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, ...environment },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let output = "";
  child.stderr.on("data", (chunk) => (output = (output + chunk).slice(-4000)));
  return {
    child,
    /** Tries something until it works. */
    async until(attempt) {
      while (!(await attempt().catch(() => false))) {
        if (child.exitCode !== null) throw new Error(`SeaweedFS did not start:\n${output}`);
        await delay(50);
      }
    },
    async kill() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
  };
}

/**
 * The master runs apart, and `halt` spares it: it holds no data, and refuses writes for 15 s after a restart
 * (`IsWarmingUp` in its topology.go). The rest hands each write to the kernel before it answers, so a kill loses none.
 */
export async function startSeaweed() {
  const folder = mkdtempSync(join(tmpdir(), "betarho-seaweed-"));
  const free = await choosePorts(2 * PARTS.length);
  /** For each part, its HTTP and its gRPC port. */
  const ports = Object.fromEntries(PARTS.map((part) => [part, free.splice(0, 2)]));
  const endpoint = `http://${HOST}:${ports.s3[0]}`;
  const environment = {
    BETARHO_BLOB_URL: `s3://${BUCKET}/data`,
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_PROFILE: "",
    AWS_SESSION_TOKEN: "",
    AWS_CONFIG_FILE: join(folder, "no-config"),
    AWS_SHARED_CREDENTIALS_FILE: join(folder, "no-credentials"),
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  };
  const client = new S3({ endpoint, credentials, region: "us-east-1", forcePathStyle: true, maxAttempts: 1 });
  const loopback = [`-ip=${HOST}`, `-ip.bind=${HOST}`];
  const portFlags = (part, start) => [`-${start}port=${ports[part][0]}`, `-${start}port.grpc=${ports[part][1]}`];

  const masterFlags = ["master", ...loopback, ...portFlags("master", ""), "-mdir=.", "-peers=none", "-telemetry=false"];
  const master = launch(masterFlags, folder, { WEED_MASTER_VOLUME_GROWTH_COPY_1: "1" });
  const serverFlags = [
    ["server", ...loopback, "-dir=.", "-volume.max=20", "-volume.minFreeSpace=0"],
    ["-master=false", "-master.telemetry=false", `-master.peers=${HOST}:${ports.master.join(".")}`],
    ["-s3", "-s3.iam=false", "-s3.port.iceberg=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"],
    ...["volume", "filer", "s3"].map((part) => portFlags(part, `${part}.`)),
  ].flat();

  const ask = async (path) => (await fetch(`http://${HOST}:${ports.master[0]}/${path}`)).json();

  let server;
  async function revive() {
    server = launch(serverFlags, folder, environment);
    await server.until(() =>
      client.headBucket({ Bucket: BUCKET }).catch(() => client.createBucket({ Bucket: BUCKET })),
    );
    await server.until(() => client.putObject({ Bucket: BUCKET, Key: "ready", Body: "ready" }));
  }
  async function stop() {
    client.destroy();
    await Promise.all([server?.kill(), master.kill()]);
    // No flag moves these.
    const sockets = PARTS.map((part) => `/tmp/seaweedfs-${part}-grpc-${ports[part][1]}.sock`);
    for (const path of [folder, ...sockets]) rmSync(path, { recursive: true, force: true });
  }
  try {
    await master.until(async () => (await ask("cluster/status")).IsLeader);
    await revive();
    // Version 4.18 also counts its first 15 s as a restart, from when it has made a volume.
    await master.until(async () => (await ask(`dir/assign?collection=${BUCKET}`)).fid);
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    /** All that a process needs to keep its blobs here. */
    environment,
    client,
    /** The keys under a blob URL's prefix, less that prefix. */
    async objects(url = environment.BETARHO_BLOB_URL) {
      const Prefix = `${new URL(url).pathname.slice(1)}/`;
      const keys = [];
      for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket: BUCKET, Prefix }))
        keys.push(...Contents.map(({ Key }) => Key.slice(Prefix.length)));
      return keys;
    },
    /** Kills it with SIGKILL, leaving its files for `revive`. */
    halt: () => server.kill(),
    revive,
    /** SIGSTOP makes it hang, and SIGCONT go on. */
    signal: (name) => server.child.kill(name),
    stop,
  };
}
