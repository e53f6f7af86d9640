// A small client of the HTTP API, with nothing but fetch.
import { setTimeout } from "node:timers/promises";

export class Client {
  constructor(address) {
    this.address = address;
  }

  async #request(path, options) {
    const response = await fetch(this.address + path, options);
    const body = await response.json();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${body.detail}`);
    return body;
  }

  #send(path, type, body) {
    return this.#request(`/v1/${path}`, { method: "POST", headers: { "content-type": type }, body });
  }

  upload(csv, kind = "bandit") {
    return this.#send(`datasets?kind=${kind}`, "text/csv", csv);
  }

  post(path, request) {
    return this.#send(path, "application/json", JSON.stringify(request));
  }

  startFit(request) {
    return this.post("fits", request);
  }

  async #finish(path, pollMilliseconds = 50) {
    for (;;) {
      const { status, error } = await this.#request(path);
      if (status === "succeeded") return;
      if (status !== "queued" && status !== "running") throw new Error(`${path} ${status}. ${error?.message ?? ""}`);
      await setTimeout(pollMilliseconds);
    }
  }

  /** Runs one of "studies", "checks" or "recoveries", and downloads its tables. */
  async analyse(kind, request) {
    const { id } = await this.post(kind, request);
    await this.#finish(`/v1/${kind}/${id}`, 200);
    return this.#request(`/v1/${kind}/${id}/result`);
  }

  /** Polls until the fit ends, then downloads its summary and both kinds of LOO. */
  async results(id, pollMilliseconds) {
    await this.#finish(`/v1/fits/${id}`, pollMilliseconds);
    const [summary, trial, participant] = await Promise.all(
      ["summary", "loo?unit=trial", "loo?unit=participant"].map((part) => this.#request(`/v1/fits/${id}/${part}`)),
    );
    return { summary, loo: { trial, participant } };
  }
}
