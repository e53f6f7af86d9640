// models/learners/kalman.ts, with derivatives carried forward. Its parameters are the drift's variance, and the decay.
import { ARM_BYTES, LEARNER, PHI, REWARD } from "../layout";
import { one } from "./elementary";
import { add, all, div, either, get, isNumber, mul, put, sqrt, sub, where } from "./lanes";
import { armsEnd, firstArm, input, ofChosen, ofTrial, OWN, putChosen, SLOPES, tangents } from "./state";
import { UNCERTAINTY, VALUE } from "./state";

const VARIANCE = OWN;
// Two each: by the drift's variance, then by the decay.
const VALUE_TANGENTS = OWN + 1;
const VARIANCE_TANGENTS = OWN + 3;
const LEAST_VARIANCE = 1e-30;

export function startKalman(arm: usize): void {
  put(arm, VARIANCE, one());
}

export function updateKalman(noiseVariance: v128): void {
  const reward = ofTrial(REWARD);
  const rewarded = isNumber(reward);
  const value = ofChosen(VALUE);
  const variance = ofChosen(VARIANCE);
  const inverse = div(one(), add(variance, noiseVariance));
  const kept = either(rewarded, mul(noiseVariance, inverse), one());
  const error = where(rewarded, sub(reward, value));
  const narrowed = mul(variance, kept);
  putChosen(VALUE, add(value, mul(mul(variance, inverse), error)));
  putChosen(VARIANCE, narrowed);
  putChosen(UNCERTAINTY, sqrt(narrowed));
  for (let own = 0; own < tangents; own++) {
    const ofVariance = mul(kept, ofChosen(VARIANCE_TANGENTS + own));
    const ofGain = mul(ofVariance, inverse);
    putChosen(VALUE_TANGENTS + own, add(mul(kept, ofChosen(VALUE_TANGENTS + own)), mul(ofGain, error)));
    putChosen(VARIANCE_TANGENTS + own, mul(kept, ofVariance));
  }
}

/** One trial's time passes for every arm. */
export function driftKalman(centre: v128): void {
  const decay = input(LEARNER + 1);
  const decaySquared = mul(decay, decay);
  const pull = mul(sub(one(), decay), centre);
  const halfPhi = mul(all(0.5), input(PHI));
  const least = all(LEAST_VARIANCE);
  for (let arm = firstArm; arm < armsEnd; arm += ARM_BYTES) {
    const value = get(arm, VALUE);
    const variance = get(arm, VARIANCE);
    const widened = add(mul(decaySquared, variance), input(LEARNER));
    const uncertainty = sqrt(add(widened, least));
    put(arm, VALUE, add(mul(decay, value), pull));
    put(arm, VARIANCE, widened);
    put(arm, UNCERTAINTY, uncertainty);
    if (tangents === 0) continue;

    const perVariance = div(halfPhi, uncertainty);
    let ofValue = mul(decay, get(arm, VALUE_TANGENTS));
    let ofVariance = add(mul(decaySquared, get(arm, VARIANCE_TANGENTS)), one());
    keep(arm, 0, ofValue, ofVariance, perVariance);
    if (tangents === 1) continue;
    ofValue = add(mul(decay, get(arm, VALUE_TANGENTS + 1)), sub(value, centre));
    ofVariance = add(mul(decaySquared, get(arm, VARIANCE_TANGENTS + 1)), mul(add(decay, decay), variance));
    keep(arm, 1, ofValue, ofVariance, perVariance);
  }
}

function keep(arm: usize, own: i32, ofValue: v128, ofVariance: v128, perVariance: v128): void {
  put(arm, VALUE_TANGENTS + own, ofValue);
  put(arm, VARIANCE_TANGENTS + own, ofVariance);
  put(arm, SLOPES + own, add(ofValue, mul(perVariance, ofVariance)));
}
