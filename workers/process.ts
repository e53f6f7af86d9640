// Starting and stopping, for the service and the worker alike.
import { pino, type Logger } from "pino";
import { InputError } from "../src/notices.ts";
import { readSettings, type Settings } from "../src/settings.ts";
import { OutageError } from "../src/store/store.ts";

export interface Running {
  close: () => Promise<void>;
}

/** Shorter than the 10 s that Docker allows. */
const SHUTDOWN_DEADLINE_MS = 8000;
const FAILED_START_DEADLINE_MS = 1000;

/** Each step registers how to undo it. They are undone in reverse on `close`, or at once if a later step fails. */
export async function startInSteps<Started extends object>(
  start: (onClose: (undo: () => Promise<void>) => void) => Promise<Started>,
): Promise<Started & Running> {
  const steps: (() => Promise<void>)[] = [];
  async function close(): Promise<void> {
    for (const undo of steps.splice(0).reverse()) await undo();
  }
  try {
    return { ...(await start((undo) => steps.push(undo))), close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Runs something with the environment's settings until SIGINT or SIGTERM. */
export async function runUntilSignalled(
  start: (settings: Settings, log: Logger) => Promise<Running>,
  overrides: NodeJS.ProcessEnv = {},
): Promise<void> {
  // `on`, not `once`: under npm, one Ctrl-C arrives twice.
  const signalled = new Promise<string>((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  try {
    const settings = readSettings({ ...process.env, ...overrides });
    // ioredis attaches the failed command, data and all, to its errors.
    const log = pino({ level: settings.logLevel, redact: { paths: ["err.command"], remove: true } });
    void signalled.then((signal) => {
      log.info({ signal }, "Shutting down");
      setTimeout(() => {
        log.error("Could not shut down in time. Unfinished jobs will run again");
        process.exit(1);
      }, SHUTDOWN_DEADLINE_MS).unref();
    });
    const running = await start(settings, log);
    await signalled;
    await running.close();
  } catch (error) {
    if (!(error instanceof InputError || error instanceof OutageError)) throw error;
    console.error(`betarho: ${error.message}`);
    process.exitCode = 1;
    // If Redis goes away while BullMQ opens its connections, one can outlive `close`. No supervisor would notice.
    setTimeout(() => process.exit(), FAILED_START_DEADLINE_MS).unref();
  }
}
