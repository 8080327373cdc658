# Paths and input functions for rules/asd.smk.

from facevoice.pipeline.file_digests import digest_of

FROM_AVA = CONFIG.uses("ava")


def locate_store():
    """The run's own store, or a shared one named after everything that goes into it."""
    if CONFIG.asd.store is None:
        return f"{WORK}/tracks"
    if FROM_AVA:
        steps, content = ["check_ava", "pack_ava"], [PLAN.digests.get("ava"), CONFIG.shards]
    else:
        steps = ["clean_shard", "gather_clips", "pack_recordings"]
        content = [PLAN.digests.get("recordings"), CONFIG.media, CONFIG.one_file_per_person]
        content.append(CONFIG.asd.seconds_per_person)
    if CONFIG.is_demo:
        content += [CONFIG.demo, CONFIG.seed, PLAN.code]
    content += [PLAN.libraries, *(PLAN.code[name] for name in steps)]
    return str(CONFIG.asd.store.expanduser() / digest_of(map(str, content)))


STORE = locate_store()
# The demo's few scenes don't repay the start of more jobs.
AVA_SHARDS = 2 if CONFIG.is_demo else CONFIG.shards
STORE_PARTS = [f"{STORE}/{part}" for part in (range(AVA_SHARDS) if FROM_AVA else ["recordings"])]
STORE_INDEX = [f"{part}/tracks.parquet" for part in STORE_PARTS]
# A shared store that is whole is only read, whichever run filled it.
FILL_STORE = CONFIG.asd.store is None or not all(map(os.path.exists, STORE_INDEX))


def get_settings(*keys):
    """For `step`: only the settings that a job reads, so that no other reruns it."""

    def settings(wildcards):
        recipes = {"sync": ["sync"], "correlator": [], "two_tower": ["two_tower"]}
        recipe = recipes.get(wildcards.model, ["two_tower", "transfer"])
        wanted = {"folds", "fold", "pick_on", "holdout", "false_alarms", *recipe, *keys}
        return get_config(wildcards).asd.model_dump(include=wanted) | {"models": [wildcards.model]}

    return settings


def get_source_name(_):
    """What a checkpoint calls the data that it was trained on: no path, only the last name."""
    source = CONFIG.ava or CONFIG.recordings
    return source.resolve().name if source else "the synthetic demo"


def get_recipe(wildcards):
    return get_config(wildcards).asd.recipe(wildcards.model)


def get_training_threads(wildcards):
    recipe = get_recipe(wildcards)
    return recipe.devices * (recipe.threads + recipe.workers)


def get_vgg(wildcards):
    weights = get_config(wildcards).asd.transfer.weights
    wanted = wildcards.model == "transfer" and weights != "random"
    return [f"{WORK}/vgg16/{digest_of([str(weights)])}.safetensors"] if wanted else []


def get_vgg_source(wildcards):
    sources = (variant.config.asd.transfer.weights for variant in PLAN.variants.values())
    return next(source for source in sources if digest_of([str(source)]) == wildcards.source)


def get_trained(wildcards):
    if get_config(wildcards).asd.checkpoint:
        return []
    return [f"{WORK}/{wildcards.variant}asd/{wildcards.model}/result.json"]
