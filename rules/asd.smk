# Active speaker detection: the track store, then training and evaluation of each model.


include: "../workflow/asd.smk"


wildcard_constraints:
    model="sync|two_tower|transfer|correlator",
    part=r"\d+",


rule asd:
    input:
        get_target("asd"),


if FROM_AVA:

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
            **step("check_ava", reads="ava", shards=lambda _: AVA_SHARDS),
        shell:
            STEP

    rule pack_ava:
        input:
            rows=f"{WORK}/ava_rows.parquet",
            models=FACE_MODELS,
            speech_encoder=SPEECH_ENCODER,
        output:
            index=f"{STORE}/{{part}}/tracks.parquet",
        log:
            f"{LOGS}/pack_ava/{{part}}.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(3000, 10, of="ava", minutes_per_gb=10 / AVA_SHARDS),
        params:
            **step(
                "pack_ava",
                reads="ava",
                shard=lambda wildcards: wildcards.part,
                shelf=get_shelf,
                version=get_ava_version,
            ),
        shell:
            STEP

else:

    rule pack_recordings:
        input:
            shards=MEDIA_SHARDS,
            clips=CLIPS,
            sheet=SHEET,
            speech_encoder=SPEECH_ENCODER,
        output:
            index=STORE_INDEX[0],
        log:
            f"{LOGS}/pack_recordings.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(2000, 10, of="recordings", minutes_per_gb=2),
        params:
            **step(
                "pack_recordings",
                seconds="asd.seconds_per_person",
                shelf=get_shelf,
                version=lambda _: PLAN.version("pack_recordings"),
            ),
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
        out=folder(f"{VARIANT_DATA}trained/{{model}}"),
    log:
        f"{VARIANT_LOGS}train_asd/{{model}}.log",
    conda:
        ENVIRONMENT
    threads: get_training_threads
    resources:
        **needs(6000, 60, of="ava", minutes_per_gb=5),
        gpu=gpus(get_recipe),
        gpu_model=gpu_model(get_recipe),
    params:
        **step("train_asd", settings=get_settings(), seed="seed", source=get_source_name),
    shell:
        STEP


rule evaluate_asd:
    input:
        store=STORE_INDEX,
        trained=get_trained,
    output:
        out=folder(f"{VARIANT_DATA}asd/{{model}}"),
    log:
        f"{VARIANT_LOGS}evaluate_asd/{{model}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(4000, 30, of="ava", minutes_per_gb=1),
        gpu=lambda wildcards: min(gpus(get_recipe)(wildcards), 1),
        gpu_model=gpu_model(get_recipe),
    params:
        **step(
            "evaluate_asd",
            settings=get_settings("look_ahead", "checkpoint"),
            rerun_on=lambda wildcards: get_config(wildcards).asd.checkpoint,
            seed="seed",
        ),
    shell:
        STEP
