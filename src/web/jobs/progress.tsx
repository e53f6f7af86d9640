import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { ask } from "../service/client.ts";
import { forget, isActive, isGone, keepJob, nameOf, pathOf, type Job } from "../service/store.ts";
import { Button } from "../ui/actions.tsx";

const [POLL_MS, RETRY_MS] = [400, 2000];

/** It polls while it is on the screen. Only a change of status reaches the store, which draws every list anew. */
export function Progress({ job }: { job: Job }): VNode {
  const [progress, setProgress] = useState(job.progress);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isShown = true;
    async function poll(): Promise<void> {
      let wait = POLL_MS;
      try {
        const now = await ask<Job>(pathOf(job.id));
        if (!isActive(now)) return keepJob(now);
        const place = now.queuePosition;
        setProgress(place ? { fraction: 0, stage: `number ${place} in the queue` } : now.progress);
      } catch (error) {
        if (isGone(error)) return forget(job.id);
        setProgress(({ fraction }) => ({ fraction, stage: (error as Error).message }));
        wait = RETRY_MS;
      }
      if (isShown) timer = setTimeout(() => void poll(), wait);
    }
    void poll();
    return () => {
      isShown = false;
      clearTimeout(timer);
    };
  }, [job.id]);
  return (
    <div class="row">
      <progress aria-label={`Progress of ${nameOf(job.id)}`} value={progress.fraction} />
      <Button
        label="Cancel"
        name={`Cancel ${nameOf(job.id)}`}
        onClick={async () => keepJob(await ask(`${pathOf(job.id)}/cancel`, "POST"))}
      />
      <span class="quiet">{progress.stage}</span>
    </div>
  );
}
