// models/learners/delta.ts, with derivatives carried forward. Its parameters are the two rates, and the forgetting.
// Uncertainty depends on none of them, so the score's slopes are the value's.
import { ARM_BYTES, LEARNER, REWARD } from "../layout";
import { one } from "./elementary";
import { above, add, all, div, either, get, isNumber, mul, put, sqrt, sub, where } from "./lanes";
import { armsEnd, firstArm, input, ofChosen, ofTrial, OWN, putChosen, SLOPES, tangents } from "./state";
import { UNCERTAINTY, VALUE } from "./state";

const PULLS = OWN;

export function updateDelta(forgets: bool): void {
  const reward = ofTrial(REWARD);
  const rewarded = isNumber(reward);
  const value = ofChosen(VALUE);
  const error = where(rewarded, sub(reward, value));
  const isPositive = above(error, all(0));
  const rate = where(rewarded, either(isPositive, input(LEARNER), input(LEARNER + 1)));
  const kept = sub(one(), rate);
  const positivePart = where(isPositive, error);
  const byPositive = add(mul(kept, ofChosen(SLOPES)), positivePart);
  const byNegative = add(mul(kept, ofChosen(SLOPES + 1)), sub(error, positivePart));
  const byForgetting = mul(kept, ofChosen(SLOPES + 2));
  const pulls = add(ofChosen(PULLS), where(rewarded, one()));

  // Every arm forgets, and the chosen one is then overwritten.
  if (forgets) forget();
  putChosen(VALUE, add(value, mul(rate, error)));
  putChosen(PULLS, pulls);
  putChosen(UNCERTAINTY, div(one(), sqrt(add(pulls, one()))));
  if (tangents === 0) return;
  putChosen(SLOPES, byPositive);
  putChosen(SLOPES + 1, byNegative);
  putChosen(SLOPES + 2, byForgetting);
}

/** Adding and taking away this rounds a fading value to 0 before it turns subnormal, which is slow. */
const FLUSH = 1e-20;

function forget(): void {
  const kept = sub(one(), input(LEARNER + 2));
  const flush = all(FLUSH);
  for (let arm = firstArm; arm < armsEnd; arm += ARM_BYTES) {
    const value = get(arm, VALUE);
    put(arm, VALUE, sub(add(mul(kept, value), flush), flush));
    for (let own = 0; own < tangents; own++) {
      const faded = sub(add(mul(kept, get(arm, SLOPES + own)), flush), flush);
      put(arm, SLOPES + own, own === 2 ? sub(faded, value) : faded);
    }
  }
}
