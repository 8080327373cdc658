"""PLS against scikit-learn and ikpls, and the cost of validation."""

import numpy as np
import pandas as pd
from ikpls.numpy import PLS
from sklearn.cross_decomposition import PLSRegression
from threadpoolctl import threadpool_limits

from benchmarks.timing import best_times, print_row
from facevoice import fit_pls
from facevoice.au.datasets import AuData
from facevoice.au.fitting import Regression
from facevoice.au.names import PYFEAT_AUS
from facevoice.au.settings import AuSettings
from facevoice.demo.au_tables import draw_aus, film


def planted(rows: int) -> Regression:
    rng = np.random.default_rng(0)
    aus, subject = draw_aus(rng, rows), np.arange(rows) * 30 // rows
    faces, one_dataset = film(rng, aus, subject), np.zeros(rows, int)
    datasets = pd.DataFrame({"rows": [rows]})
    data = AuData(list(PYFEAT_AUS), aus, faces, one_dataset, subject, subject, datasets, 0)
    return Regression(data, AuSettings(rows_per_au=None), None, seed=0)


def compare_fits(rows: int, with_targets: bool) -> None:
    regression = planted(rows)
    x, y = regression.data.aus, regression.y + regression.mean_face
    ours, *kernels, validation = best_times(
        lambda: fit_pls(x, y, 20),
        lambda: PLS(algorithm=1).fit(x, y, 20),
        lambda: PLS(algorithm=2).fit(x, y, 20),
        lambda: regression.cross_validate(regression.folds(np.arange(rows))),
        repeats=15 if with_targets else 3,
    )
    work = f"PLS fit, {rows:,} x 20 to 136"
    if with_targets:
        converged = PLSRegression(20, tol=1e-14, max_iter=10_000)
        usual, exact = best_times(
            lambda: PLSRegression(20).fit(x, y),
            lambda: converged.fit(x, y),
            repeats=3,
            warm_up=False,
        )
        print_row(work, "scikit-learn, its default tolerance", ours, usual, 100)
        print_row(work, "scikit-learn, run to convergence", ours, exact, 100)
    print_row(work, "ikpls, its faster algorithm", ours, min(kernels), 2 if with_targets else None)
    work = f"3-fold validation of 1 to 20 components, {rows:,} rows"
    print_row(work, "five of our fits", validation, 5 * ours, 1 if with_targets else None)


if __name__ == "__main__":
    with threadpool_limits(1):
        compare_fits(13_000, with_targets=True)
        compare_fits(130_000, with_targets=False)
