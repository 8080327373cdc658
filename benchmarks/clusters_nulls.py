"""How often each test finds agreement in synthetic corpora that have none.

python -m benchmarks.clusters_nulls [DATA_SETS [SCENARIO ...]]
"""

import sys

from fixtures.null_corpora import Scenario, rejection_rates

SCENARIOS = {
    "6": Scenario(6, 2),
    "16": Scenario(16, 3),
    "48": Scenario(48, 4),
    "200": Scenario(200, 5),
    "720": Scenario(720, 5),
    "site": Scenario(200, 5, "site"),
    "device": Scenario(200, 5, "device"),
    "mixed": Scenario(200, 5, "mixed devices"),
}


def main(data_sets: str = "1000", *names: str) -> None:
    for name in names or SCENARIOS:
        rates = rejection_rates(SCENARIOS[name], int(data_sets))
        print(
            f"{name}:", ", ".join(f"{test} {rate:.1%}" for test, rate in rates.items()), flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
