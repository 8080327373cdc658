# The liquid time-constant classifier.


include: "../workflow/ltc.smk"


rule ltc:
    input:
        get_target("ltc"),


if CONFIG.example == "irregular_sampling":

    rule irregular_sampling:
        input:
            history=HISTORY,
        output:
            out=folder(f"{VARIANT_DATA}ltc"),
        log:
            f"{VARIANT_LOGS}irregular_sampling.log",
        conda:
            ENVIRONMENT
        threads: get_ltc_threads
        resources:
            **needs(2000, 15),
            gpu=gpus(get_ltc_settings),
            gpu_model=gpu_model(get_ltc_settings),
        params:
            **step("irregular_sampling", settings="ltc", seed="seed"),
        shell:
            STEP

else:

    rule train_ltc:
        input:
            mfcc=MFCC,
            measures=MEASURES,
            band=BAND,
            sheet=SHEET,
            sweep=get_face_clusters,
        output:
            out=folder(f"{VARIANT_DATA}ltc"),
        log:
            f"{VARIANT_LOGS}train_ltc.log",
        conda:
            ENVIRONMENT
        threads: get_ltc_threads
        resources:
            **needs(3000, 30, of="recordings", minutes_per_gb=5),
            gpu=gpus(get_ltc_settings),
            gpu_model=gpu_model(get_ltc_settings),
        params:
            **step("train_ltc", settings="ltc", media="media", features="features", seed="seed"),
        shell:
            STEP
