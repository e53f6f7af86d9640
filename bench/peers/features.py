"""The Kalman learner's states and the default priors, for the peers."""
import numpy as np
import pandas as pd

PAPER_TASK = dict(arms=10, priorMean=50, priorSd=10, noiseSd=10)
# Normal location and scale of the population mean, half-normal scale of the population SD
DEFAULT_PRIORS = dict(beta=(0.5, 1, 1), alpha=(0, 1.5, 1.5), phi=(0, 2, 2), rho=(0, 2, 2), stickiness=(0, 2, 2))


def features(log, task):
    """Arrays [participant, trial, arm], or [participant, trial]; everyone has as many trials."""
    arms, centre, scale = task["arms"], task["priorMean"], task["priorSd"]
    out = {name: np.zeros((len(log), arms)) for name in ("mean", "phi", "rho", "stickiness", "chosen")}
    out["reward"], out["first"], last = ((log.reward - centre) / scale).to_numpy(), np.zeros(len(log)), None
    for j, row in enumerate(log.itertuples()):
        if (row.participant, row.block) != last:
            last, mean, variance, out["first"][j] = (row.participant, row.block), np.zeros(arms), np.ones(arms), 1
        else:
            out["stickiness"][j] = out["chosen"][j - 1]
        arm = row.choice - 1
        out["mean"][j], out["phi"][j], out["chosen"][j, arm] = mean, np.sqrt(variance), 1
        if pd.notna(getattr(row, "advice", None)):
            out["rho"][j, int(row.advice) - 1] = 1
        gain = variance[arm] / (variance[arm] + (task["noiseSd"] / scale) ** 2)
        mean[arm] += gain * (out["reward"][j] - mean[arm])
        variance[arm] *= 1 - gain
    return {k: v.reshape(log.participant.nunique(), -1, *v.shape[1:]) for k, v in out.items()}
