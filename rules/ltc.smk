# The liquid time-constant classifier.

from facevoice.ltc.settings import FACE_CLUSTER


def get_ltc_settings(wildcards):
    return get_config(wildcards).ltc


def get_ltc_threads(wildcards):
    settings = get_ltc_settings(wildcards)
    return settings.devices * (settings.threads + settings.workers)


def get_face_clusters(wildcards):
    wanted = get_ltc_settings(wildcards).target == FACE_CLUSTER
    return [f"{RESULTS}/{wildcards.variant}sweep"] if wanted else []


rule ltc:
    input:
        get_target("ltc"),


if CONFIG.example == "irregular_sampling":

    rule irregular_sampling:
        output:
            out=directory(f"{VARIANT}ltc"),
            result=f"{VARIANT}ltc/result.json",
        log:
            f"{VARIANT_LOGS}irregular_sampling.log",
        conda:
            ENVIRONMENT
        threads: get_ltc_threads
        resources:
            **needs(2000, 15),
            gpu=gpus(get_ltc_settings),
        params:
            **step("irregular_sampling", settings="ltc", seed="seed"),
        shell:
            STEP

else:

    rule train_ltc:
        input:
            mfcc=MFCC,
            sheet=SHEET,
            sweep=get_face_clusters,
        output:
            out=directory(f"{VARIANT}ltc"),
            result=f"{VARIANT}ltc/result.json",
        log:
            f"{VARIANT_LOGS}train_ltc.log",
        conda:
            ENVIRONMENT
        threads: get_ltc_threads
        resources:
            **needs(3000, 30, of="recordings", minutes_per_gb=5),
            gpu=gpus(get_ltc_settings),
        params:
            **step("train_ltc", settings="ltc", media="media", features="features", seed="seed"),
        shell:
            STEP
