import { Agent, request } from "node:http";
import { setTimeout as delay } from "node:timers/promises";

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

/** Each client asks on a connection of its own, and pauses between answers, until `work` settles. With a `body`, it posts. */
export async function pollDuring(work, url, { clients, pause, headers, body }) {
  let going = true;
  const result = { milliseconds: [], errors: 0 };
  async function poll(_, index) {
    const agent = new Agent({ keepAlive: true });
    await delay((index * pause) / clients);
    while (going) {
      const began = performance.now();
      const status = await new Promise((resolve) => {
        const options = {
          agent,
          method: body ? "POST" : "GET",
          headers: { ...headers, "content-type": "application/json" },
        };
        request(url, options, (response) => response.resume().on("end", () => resolve(response.statusCode)))
          .on("error", resolve)
          .end(body);
      });
      result.milliseconds.push(performance.now() - began);
      if (status !== 200) result.errors++;
      await delay(pause);
    }
    agent.destroy();
  }
  await Promise.all([work.finally(() => (going = false)), ...Array.from({ length: clients }, poll)]);
  return result;
}
