# Paths and input functions for rules/report.smk.

from facevoice.pipeline.branches import BRANCHES

IS_STUDY = "" not in PLAN.variants
CLEANING = ["cleaning"] if CONFIG.uses("recordings") else []
PROVENANCE = f"{RESULTS}/provenance.json"


def get_summary_names(wildcards):
    return [*CLEANING, *branch_folders(get_config(wildcards))]


def get_page_names(wildcards):
    return [*get_summary_names(wildcards), *["planted"] * CONFIG.is_demo]


def get_folders(get_names):
    def folders(wildcards):
        return [
            f"{RESULTS}/{'' if name in CLEANING else wildcards.variant}{name}"
            for name in get_names(wildcards)
        ]

    return folders


def get_variants(_):
    return [
        {"changes": changes, "seed": varied.seed, "branches": branch_folders(varied)}
        for changes, varied in PLAN.variants.values()
    ]
