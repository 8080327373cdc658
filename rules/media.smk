# Decoding and cleaning the recordings.


rule media:
    input:
        get_target("media", CLIPS, COUNTS),


rule begin_history:
    output:
        history=HISTORY,
    log:
        f"{WORK}/begin_history.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "touch {output:q} 2> {log:q}"


rule fetch_face_models:
    input:
        history=HISTORY,
    output:
        models=FACE_MODELS,
    log:
        f"{LOGS}/fetch_face_models.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(500, 10),
    params:
        **step("fetch_face_models", source="face_models"),
    shell:
        STEP


rule fetch_sound_model:
    input:
        history=HISTORY,
    output:
        model=f"{WORK}/sound_models/{{encoder}}.safetensors",
    log:
        f"{LOGS}/fetch_sound_model/{{encoder}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(1000, 30),
    params:
        **step("fetch_sound_model", source="sound_models"),
    shell:
        STEP


rule clean_shard:
    input:
        generated=get_generated("recordings"),
        models=FACE_MODELS,
        sound_models=SOUND_MODELS if CONFIG.media.checks_speaker else [],
    output:
        out=f"{WORK}/media/{{shard}}.json",
    log:
        f"{LOGS}/clean_shard/{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(2000, 10, minutes_per_gb=20),
    params:
        **step(
            "clean_shard",
            reads="recordings",
            planned=lambda wildcards: PLAN.digests.get(wildcards.shard),
            version=lambda _: PLAN.version("clean_shard", CONFIG.media),
            shard=lambda wildcards: wildcards.shard,
            shards="shards",
            settings="media",
        ),
    shell:
        STEP


rule gather_clips:
    input:
        shards=MEDIA_SHARDS,
    output:
        clips=CLIPS,
        sheet=SHEET,
    log:
        f"{LOGS}/gather_clips.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(2000, 10, of="recordings", memory_per_gb=10, minutes_per_gb=0.5),
    params:
        **step(
            "gather_clips",
            reads="recordings",
            planned=lambda _: PLAN.digests.get("recordings"),
            people="person_rule",
            clean="media.clean",
        ),
    shell:
        STEP


rule count_recordings:
    input:
        clips=CLIPS,
    output:
        result=COUNTS,
    log:
        f"{LOGS}/count_recordings.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(1000, 5),
    params:
        **step("count_recordings", left_out=lambda _: PLAN.left_out),
    shell:
        STEP
