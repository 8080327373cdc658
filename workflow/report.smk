# Paths and input functions for rules/report.smk.

from facevoice.pipeline.provenance import variant_labels

IS_STUDY = "" not in PLAN.variants
CLEANING = ["cleaning"] if CONFIG.uses("recordings") else []
FLOW_TABLES = [CLIPS, SHEET, SHAPES, MEASURES] if CLEANING else []
PROVENANCE = f"{PUBLIC}/provenance.json"
# Whoever asks for these expects to find the sweep's clusters in people.csv.
COMES_WITH = dict.fromkeys(["relations", "sweep", "agreement"], ["sweep", "explanation"])
NEED_EVERY_BRANCH = {"all", "report", "summary", "study", "flow", "planted"}


def get_asked_branches():
    """Those that are named, or all of them for a target that is made from all."""
    targets = workflow.dag_settings.targets or ["all"]
    paths = [name_in_results(target) or Path(target) for target in targets]
    words = {word for path in paths for word in re.split(r"[/_.]", path.as_posix())}
    if words & NEED_EVERY_BRANCH:
        return set(BRANCHES)
    return {branch for target in targets for branch in [target, *COMES_WITH.get(target, [])]}


def get_summary_names(wildcards):
    """What was asked for, and what is built and still true."""
    asked, config = get_asked_branches(), get_config(wildcards)
    names = [
        name
        for name in branch_folders(config)
        if name.partition("/")[0] in asked
        or before_the_run().is_built(folder(f"{PUBLIC}/{wildcards.variant}{name}"))
    ]
    without_recordings = {"au", "asd"} if config.uses("ava") else {"au"}
    on_recordings = {name.partition("/")[0] for name in names} - without_recordings
    is_cleaned = CLEANING and before_the_run().is_built(folder(f"{PUBLIC}/cleaning"))
    wants_cleaning = on_recordings or asked & {"media", "features", "review"} or is_cleaned
    return [*CLEANING, *names] if wants_cleaning else names


def get_page_names(wildcards):
    names = [*CLEANING, *branch_folders(get_config(wildcards))]
    return [*names, "planted"] if CONFIG.is_demo else names


def get_variant_title(wildcards):
    if not IS_STUDY or not wildcards.get("variant"):
        return ""
    seed = get_config(wildcards).seed
    place = list(PLAN.variants).index(wildcards.variant)
    label = variant_labels([variant.changes for variant in PLAN.variants.values()])[place]
    return f"variant {place + 1} of {len(PLAN.variants)} ({label}, seed {seed})"


def get_folders(get_names):
    def folders(wildcards):
        return [
            folder(f"{PUBLIC}/{'' if name in CLEANING else wildcards.variant}{name}")
            for name in get_names(wildcards)
        ]

    return folders


def get_variants(_):
    return [{"changes": changes, "seed": varied.seed} for changes, varied in PLAN.variants.values()]
