"""Times the PyPI package mirt on one long CSV (person, rater, criterion, score) and prints JSON.

    python peer_mirt.py FILE

The fit is fixed raters, rating scale, marginal ML, with standard errors, fit and EAP scores.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from mirt.estimation import fit_mfrm
from mirt.models import Facet, PolytomousMFRM
from numpy.typing import NDArray

Codes = NDArray[np.int64]


def by_person(person: Codes, values: Codes, empty: int) -> Codes:
    """One row per person and one column per rating, padded with `empty`."""
    slot = pd.Series(person).groupby(person).cumcount().to_numpy()
    wide = np.full((person.max() + 1, slot.max() + 1), empty, dtype=np.int64)
    wide[person, slot] = values
    return wide


def main(path: str) -> None:
    """Fits the file and prints the time that the fit alone took."""
    table = pd.read_csv(path, dtype=str)
    person, rater, criterion = (pd.factorize(table.iloc[:, c], sort=True)[0].astype(np.int64) for c in range(3))
    score = table.iloc[:, 3].astype(int).to_numpy()
    model = PolytomousMFRM(int(criterion.max()) + 1, int(np.ptp(score)) + 1, [Facet("rater", int(rater.max()) + 1)])
    responses = by_person(person, score - score.min(), -1)
    raters, items = by_person(person, rater, 0), by_person(person, criterion, 0)
    wall, cpu = time.perf_counter(), time.process_time()
    fit = fit_mfrm(model, responses, {"rater": raters}, item_indices=items)
    times = {"wall_seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
    print(json.dumps({"peer": "mirt", **times, "log_likelihood": fit.log_likelihood}))


if __name__ == "__main__":
    main(sys.argv[1])
