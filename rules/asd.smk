# Active speaker detection: the track store, then training and evaluation of each model.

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


wildcard_constraints:
    model="sync|two_tower|transfer|correlator",
    part=r"\d+",


rule asd:
    input:
        get_target("asd"),


if FILL_STORE and FROM_AVA:

    rule check_ava:
        input:
            generated=get_generated("ava"),
        output:
            out=f"{WORK}/ava_rows.parquet",
        log:
            f"{LOGS}/check_ava.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(4000, 30),
        params:
            **step("check_ava", **source("ava"), shards=lambda _: AVA_SHARDS),
        shell:
            STEP

    rule pack_ava:
        input:
            rows=f"{WORK}/ava_rows.parquet",
            models=FACE_MODELS,
        output:
            out=directory(f"{STORE}/{{part}}"),
            index=f"{STORE}/{{part}}/tracks.parquet",
        log:
            f"{LOGS}/pack_ava/{{part}}.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(3000, 10, of="ava", minutes_per_gb=10 / AVA_SHARDS),
        params:
            **step("pack_ava", **source("ava"), shard=lambda wildcards: wildcards.part),
        shell:
            STEP

elif FILL_STORE:

    rule pack_recordings:
        input:
            shards=MEDIA_SHARDS,
            clips=CLIPS,
            sheet=SHEET,
        output:
            out=directory(STORE_PARTS[0]),
            index=STORE_INDEX[0],
        log:
            f"{LOGS}/pack_recordings.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(2000, 10, of="recordings", minutes_per_gb=2),
        params:
            **step("pack_recordings", seconds="asd.seconds_per_person"),
        shell:
            STEP


rule fetch_vgg16:
    output:
        out=f"{WORK}/vgg16/{{source}}.safetensors",
    log:
        f"{LOGS}/fetch_vgg16/{{source}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(1000, 30),
    params:
        **step("fetch_vgg16", weights=get_vgg_source),
    shell:
        STEP


rule train_asd:
    input:
        store=STORE_INDEX,
        vgg=get_vgg,
    output:
        out=directory(f"{VARIANT_WORK}asd/{{model}}"),
        result=f"{VARIANT_WORK}asd/{{model}}/result.json",
    log:
        f"{VARIANT_LOGS}train_asd/{{model}}.log",
    conda:
        ENVIRONMENT
    threads: get_training_threads
    resources:
        **needs(6000, 60, of="ava", minutes_per_gb=5),
        gpu=gpus(get_recipe),
    params:
        **step("train_asd", settings=get_settings(), seed="seed"),
    shell:
        STEP


rule evaluate_asd:
    input:
        store=STORE_INDEX,
        trained=get_trained,
    output:
        out=directory(f"{VARIANT}asd/{{model}}"),
        result=f"{VARIANT}asd/{{model}}/result.json",
    log:
        f"{VARIANT_LOGS}evaluate_asd/{{model}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(4000, 30, of="ava", minutes_per_gb=1),
        gpu=lambda wildcards: min(gpus(get_recipe)(wildcards), 1),
    params:
        **step(
            "evaluate_asd",
            settings=get_settings("look_ahead", "checkpoint"),
            checkpoint="asd.checkpoint",
            seed="seed",
        ),
    shell:
        STEP
