"""Data frames and requests on their way to the service, and trials on their way back."""

import hashlib
import io
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ._results import Fit
from ._service import BetarhoError

PRESET_KINDS = {"beta": "bandit", "rho": "bandit", "delegation": "delegation", "trust-gap": "trust"}
BANDIT_OPTIONS = {"arms", "newArmsEachBlock", "missingReward", "choice", "reward", "advice", "closed", "open"}
# With no leading zero, so that 007 stays text.
NUMBER = r"[+-]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][+-]?\d+)?|-?Infinity"
TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def _plain(value):
    if isinstance(value, Fit):
        return {"fromFit": value.id}
    if isinstance(value, (Mapping, pd.Series)):
        return {str(name): _plain(each) for name, each in value.items()}
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, (list, tuple, range, set)):
        return [_plain(each) for each in value]
    return value


def encode(fields):
    """A field that is None is left out."""
    return json.dumps(_plain({k: v for k, v in fields.items() if v is not None}), allow_nan=False).encode()


def model_of(model):
    """A path, or a name that ends in .model, is a file with a model's text."""
    if isinstance(model, os.PathLike) or (isinstance(model, str) and model.endswith(".model")):
        return {"source": Path(model).read_text(encoding="utf-8-sig"), "name": Path(model).stem}
    return model


def _kind_of(model):
    if isinstance(model, str):
        return PRESET_KINDS.get(model, "trials")
    if not isinstance(model, Mapping):
        return "trials"
    return "table" if "formula" in model else "bandit" if "free" in model else "trials"


def _number_text(number):
    return repr(float(number)).removesuffix(".0")


def _flat(frame):
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def dtypes_of(data):
    """Of the columns that are no numbers. A category keeps only the levels that occur."""
    if not isinstance(data, pd.DataFrame):
        return {}
    columns = {str(name): column for name, column in _flat(data).items()}
    return {
        name: column.cat.remove_unused_categories().dtype if column.dtype == "category" else kind
        for name, column in columns.items()
        if (kind := pd.api.types.infer_dtype(column)) in ("categorical", "boolean", "string")
    }


def _level_texts(dtype):
    return [_number_text(level) if isinstance(level, float) else str(level) for level in dtype.categories]


def upload(service, data, models, read):
    """Gives the dataset, which is stored once for each content."""
    options = dict(read or {})
    kinds = ["bandit"] if BANDIT_OPTIONS & {*options, *options.get("columns", {})} else map(_kind_of, models)
    options.setdefault("kind", next((kind for kind in kinds if kind != "trials"), "trials"))
    if isinstance(data, pd.DataFrame):
        frame = _flat(data).copy()
        for name, dtype in frame.dtypes.items():
            if dtype == "category":
                frame[name] = frame[name].cat.rename_categories(_level_texts(dtype))
        name, content = "data.csv", frame.to_csv(index=False, float_format=_number_text).encode()
        options = {"delimiter": ",", "decimal": ".", "headerRow": 1, **options}
    elif isinstance(data, (str, os.PathLike)):
        name, content = Path(data).name, Path(data).read_bytes()
    else:
        raise TypeError(f"The data must be a pandas DataFrame or a file's path, not {type(data).__name__}.")
    text = json.dumps(_plain(options), sort_keys=True)
    key = (hashlib.sha256(content).digest(), name, text)
    if key in service.datasets:
        try:
            return service.get(f"datasets/{service.datasets[key]}")
        except BetarhoError as error:
            if error.status != 404:
                raise
    answer = service.send("POST", "datasets", content, "application/octet-stream", filename=name, options=text)
    dataset = json.loads(answer)
    service.datasets[key] = dataset["id"]
    return dataset


def references(request, dtypes, by=None):
    """CSV has no categories. Naming its first level makes a predictor a factor, even if its labels are numbers."""
    model = request["model"]
    formulas = [*(request.get("predictors") or {}).values(), model.get("formula") if isinstance(model, Mapping) else ""]
    names = {by}
    for formula in filter(lambda each: isinstance(each, str), formulas):
        terms = re.sub(r"^[^~]*~|\|[^)]*\)", " ", formula)
        names.update(name.strip("`") for name, call in re.findall(r"(`[^`]+`|[\w.]+)(\s*\()?", terms) if not call)
    firsts = {
        name: _level_texts(dtype)[0]
        for name, dtype in dtypes.items()
        if name in names and isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories)
    }
    return {**firsts, **(request.get("referenceLevels") or {})} or None


def _restored(cells, dtype):
    # The service puts a quote before text that a spreadsheet would run. A signed number is not such text.
    guard = r"(?i)^'(?='*(?![+-](?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?\Z)[=+\-@\t\r])"
    cells = cells.str.replace(guard, "", regex=True)
    present = cells.dropna()
    if isinstance(dtype, pd.CategoricalDtype):
        texts = _level_texts(dtype)
        if present.isin(texts).all():
            return pd.Categorical.from_codes(pd.Index(texts).get_indexer(cells), dtype=dtype)
    elif dtype == "boolean" and present.str.lower().isin(TRUTHS).all():
        return cells.str.lower().map(TRUTHS).astype(bool if len(present) == len(cells) else "boolean")
    if dtype == "string" or not present.str.fullmatch(NUMBER).all():
        return cells
    if len(present) == len(cells) and present.str.fullmatch(r"-?\d{1,18}").all():
        return cells.astype("int64")
    return cells.map(float, na_action="ignore").astype(float)


def read_trials(content, dtypes):
    frame = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False, na_values=[""])
    dtypes = {**dtypes, "participant": "string", "file": "string"}
    return pd.DataFrame({name: _restored(cells, dtypes.get(name)) for name, cells in frame.items()})
