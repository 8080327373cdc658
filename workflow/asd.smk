# Paths and input functions for rules/asd.smk.

FROM_AVA = CONFIG.uses("ava")
# The demo's few scenes don't repay the start of more jobs.
AVA_SHARDS = 2 if CONFIG.is_demo else CONFIG.shards
DEMO_BATCHES = 18  # Each epoch then holds its two minutes of video about six times.
STORE = f"{WORK}/tracks"
STORE_PARTS = [f"{STORE}/{part}" for part in (range(AVA_SHARDS) if FROM_AVA else ["recordings"])]
STORE_INDEX = [f"{part}/tracks.parquet" for part in STORE_PARTS]


def get_shelf(_):
    """Where the store's parts really lie, and whether other runs share that."""
    return str(CONFIG.asd.store or f"{WORK}/stores"), CONFIG.asd.store is not None


def get_ava_version(_):
    content = [PLAN.digests.get("ava"), PLAN.code["check_ava"], AVA_SHARDS]
    if CONFIG.is_demo:
        content += [CONFIG.demo, CONFIG.seed, PLAN.code["generate_scenes"]]
    return PLAN.version("pack_ava", *content)


def get_settings(*keys):
    """For `step`: only the settings that a job reads, so that no other reruns it."""

    def settings(wildcards):
        recipes = {"sync": ["sync"], "correlator": [], "two_tower": ["two_tower"]}
        recipe = recipes.get(wildcards.model, ["two_tower", "transfer"])
        wanted = {"folds", "fold", "pick_on", "holdout", "false_alarms", *recipe, *keys}
        values = get_config(wildcards).asd.model_dump(include=wanted)
        if CONFIG.is_demo and "sync" in values:
            values["sync"]["batches_per_epoch"] = (
                values["sync"]["batches_per_epoch"] or DEMO_BATCHES
            )
        return values | {"models": [wildcards.model]}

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
    return {digest_of([str(source)]): source for source in sources}[wildcards.source]


def get_trained(wildcards):
    if get_config(wildcards).asd.checkpoint:
        return []
    return [folder(f"{WORK}/data/{wildcards.variant}trained/{wildcards.model}")]
