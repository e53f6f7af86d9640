"""Fits β to phase 1 of a log, and loads the draws: python examples/client.py examples/advice-study.csv

Needs requests and arviz.
"""

import os
import sys
import time
from pathlib import Path

import arviz
import requests

API = os.environ.get("BETARHO_URL", "http://127.0.0.1:3000") + "/v1"
HEADERS = {"authorization": "Bearer " + os.environ.get("BETARHO_KEY", "")}


def call(method, path, **options):
    response = requests.request(method, API + path, headers=HEADERS, **options)
    if not response.ok:
        sys.exit(response.json()["detail"])
    return response


with open(sys.argv[1], "rb") as log:
    dataset = call("POST", "/datasets", files={"files": log}).json()
request = {"dataset": dataset["id"], "model": "beta", "where": {"phase": 1}, "seed": 1}
fit = call("POST", "/fits", json=request).json()

while fit["status"] in ("queued", "running"):
    time.sleep(0.5)
    fit = call("GET", f"/fits/{fit['id']}").json()

print(call("GET", f"/fits/{fit['id']}/summary").json()["diagnostics"]["verdict"])
Path("draws.nc").write_bytes(call("GET", f"/fits/{fit['id']}/draws.nc").content)
draws = arviz.from_netcdf("draws.nc")
print(arviz.summary(draws, hdi_prob=0.95))
