# The generated corpus, which stands in for all three inputs when none is given.


if CONFIG.is_demo:

    rule generate_recordings:
        input:
            history=HISTORY,
        output:
            out=folder(PLAN.source("recordings")),
            truth=f"{PUBLIC}/corpus/truth.json",
        log:
            f"{LOGS}/generate_recordings.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(1000, 10 + CONFIG.demo.people * CONFIG.demo.clip_seconds / 100),
        params:
            **step(
                "generate_recordings",
                settings=get_demo("people", "voices_follow_faces", "clip_seconds"),
                store=lambda _: f"{WORK}/clips",
                seed="seed",
            ),
        shell:
            STEP

    rule generate_scenes:
        input:
            history=HISTORY,
        output:
            out=folder(PLAN.source("ava")),
        log:
            f"{LOGS}/generate_scenes.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(1000, 10 + CONFIG.demo.train_scenes * CONFIG.demo.scene_seconds / 100),
        params:
            **step(
                "generate_scenes",
                settings=get_demo("train_scenes", "val_scenes", "scene_seconds"),
                seed="seed",
            ),
        shell:
            STEP

    rule generate_au_tables:
        input:
            history=HISTORY,
        output:
            out=folder(PLAN.source("au_tables")),
        log:
            f"{LOGS}/generate_au_tables.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(1000 + CONFIG.demo.au_rows / 100, 10),
        params:
            **step("generate_au_tables", rows="demo.au_rows", seed="seed"),
        shell:
            STEP
