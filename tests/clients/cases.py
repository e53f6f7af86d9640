"""Run by clients.test.ts against a real service: cases.py LOG OUTPUT.json"""

import contextlib
import io
import json
import os
import sys
import unittest
import warnings
import zipfile
from pathlib import Path

import arviz as az
import numpy as np
import pandas as pd

import betarho

LOG, OUTPUT = sys.argv[1:]
MODEL = "prl_fictitious_woa"
QUICK = {"method": {"chains": 2, "warmup": 100, "draws": 100}, "seed": 1, "progress": False}
TRIALS = pd.read_csv(LOG, dtype={"participant": str}).query("trial <= 40")
FEW = TRIALS[TRIALS.participant.isin(["001", "002", "007", "017", "018", "019"])]
ECHO = """data hit in 0:1
data x
parameter p in (0, 1)
setting gains = [1, 1]
seen = x * gains[1]
hit ~ bernoulli(p)
"""


class Cases(unittest.TestCase):
    def test_fit_and_loo(self):
        with contextlib.redirect_stderr(io.StringIO()) as shown:
            fit = betarho.fit(TRIALS, MODEL, seed=np.int64(1))
        self.assertRegex(shown.getvalue(), r"\d+% sampling")
        self.assertIn(fit.diagnostics["verdict"], repr(fit))
        draws = fit.to_arviz()
        own = fit.tables["participants"].set_index(["parameter", "participant"])["mean"]
        self.assertAlmostEqual(float(draws.posterior.eta.sel(participant="007").mean()), own["eta", "007"], 12)
        self.assertEqual(draws.log_likelihood.log_lik.shape[::2], (4, len(TRIALS)))
        self.assertNotIn("log_likelihood", fit.to_arviz(None).groups())
        theirs = {"trial": az.loo(draws, pointwise=True), "participant": az.loo(fit.to_arviz("participant"), pointwise=True)}
        answer = {unit: {"elpd": loo.elpd_loo, "pointwise": loo.loo_i.values.tolist()} for unit, loo in theirs.items()}
        Path(OUTPUT).write_text(json.dumps({"id": fit.id, **answer}))

    def test_values_go_both_ways(self):
        random = np.random.default_rng(1)
        data = pd.DataFrame(
            {
                "participant": np.tile(["007", "'=b", "-x", 'é, "q"'], 10),
                "hit": random.random(40) < 0.6,
                "x": [0.1, 0.1 + 0.2, 1e-300, -1 / 3, *random.normal(size=36)],
                "sometimes": [np.nan, 1.5] * 20,
                "maybe": pd.array([True, None, False, True] * 10, dtype="boolean"),
                "code": ["1", "2", None, "03"] * 10,
                "note": ["'+1", "+1", "'-1x", "''-.5E3"] * 10,
                "dose": pd.Categorical([10, 20, 5, 20] * 10, categories=[99, 20, 5, 10]),
            }
        )
        Path("echo.model").write_text(ECHO)
        fit = betarho.fit(
            data.set_index("participant"), "echo.model", predictors={"p": "~ dose"}, settings={"gains": [1, 2]}, **QUICK
        )
        back = betarho.trial_values(fit)
        expected = data.assign(dose=data.dose.cat.remove_unused_categories())
        pd.testing.assert_frame_equal(back[list(data)], expected, check_exact=True)
        self.assertEqual(list(back.seen), list(data.x))
        effects = fit.tables["population"].query("statistic == 'effect'")
        self.assertEqual(list(effects.term), ["dose[5]", "dose[10]"])
        self.assertIn("seen_low", betarho.trial_values(fit, draws=40))

    def test_later_steps(self):
        first = betarho.fit(FEW, MODEL, **QUICK)
        second = betarho.fit(FEW.copy(), MODEL, fixed={"beta": first}, **QUICK)
        self.assertEqual(second.request["fixed"], {"beta": {"fromFit": first.id}})
        self.assertEqual(second.request["dataset"], first.request["dataset"])
        comparison = betarho.compare([first, second], unit="participant")
        self.assertEqual(set(comparison.tables["comparison"].fit), {MODEL, f"{MODEL} (2)"})
        self.assertEqual(set(betarho.compare({'a "b"': first, "c": second}).tables["selection"].fit), {'a "b"', "c"})
        check = betarho.check(first, by="phase", progress=False)
        self.assertEqual(set(check.tables["cells"].cell), {"phase[early]", "phase[late]"})
        recovery = betarho.recover_fits(first, replications=1, progress=False)
        self.assertEqual(recovery.request["fits"], [first.id])
        for result in first, comparison, check, recovery:
            self.assertIn("<svg", betarho.save_report(result, "page.html").read_text())
        self.assertIsNone(zipfile.ZipFile(betarho.save_archive(first, "fit.zip")).testzip())
        with self.assertRaisesRegex(TypeError, "no archive"):
            betarho.save_archive(check, "check.zip")

    def test_analysis_keeps_the_order_of_categories(self):
        data = FEW.assign(group=pd.Categorical(FEW.group, ["patient", "control"]))
        analysis = betarho.analyse(data, MODEL, by="group", recovery={"replications": 0}, **QUICK)
        effects = analysis.fits[MODEL].tables["population"].query("statistic == 'effect'")
        self.assertEqual(set(effects.term), {"group[control]"})

    def test_kinds(self):
        bandit = betarho.fit(FEW, {"learner": "delta", "free": ["beta"]}, fixed={"alpha": 0.3}, task={"priorMean": 0, "priorSd": 1}, **QUICK)
        self.assertIn("predictionError", betarho.trial_values(bandit))
        regression = betarho.fit(FEW, {"formula": "outcome ~ phase", "family": "gaussian"}, **QUICK)
        self.assertIn("phase[late]", list(regression.tables["population"].term))
        from_file = betarho.fit(Path(LOG), MODEL, read={"keep": {"participant": ["001", "007"]}}, **QUICK)
        self.assertEqual(list(from_file.tables["participantElpd"].participant), ["001", "007"])

    def test_models(self):
        self.assertEqual(betarho.models().set_index("name").parameters[MODEL], ["eta", "beta"])

    def test_warnings(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("default")
            fits = [betarho.fit(FEW, MODEL, **QUICK) for _ in range(2)]
        own = [each for each in caught if each.category is betarho.BetarhoWarning]
        self.assertTrue(fits[0].warnings)
        self.assertEqual([each.message.code for each in own], [each["code"] for fit in fits for each in fit.warnings])
        self.assertEqual({each.filename for each in own}, {__file__})

    def test_errors(self):
        with self.assertRaisesRegex(betarho.BetarhoError, "sede") as refused:
            betarho.fit(FEW, MODEL, sede=1)
        self.assertEqual((refused.exception.code, refused.exception.status), ("invalid_request", 400))
        with self.assertRaises(betarho.BetarhoError) as refused:
            betarho.connect(os.environ["BETARHO_URL"], key="wrong")
        self.assertEqual(refused.exception.code, "unauthorized")
        with self.assertRaises(ValueError):
            betarho.fit(FEW, MODEL, fixed={"beta": np.nan})


unittest.main(argv=sys.argv[:1], warnings="ignore")
