"""The liquid time-constant classifier."""

from facevoice.ltc.settings import FACE_CLUSTER


def get_face_clusters(wildcards):
    wanted = get_config(wildcards).ltc.target == FACE_CLUSTER
    return [f"{RESULTS}/{wildcards.variant}sweep"] if wanted else []


rule ltc:
    input:
        get_target("ltc"),


if CONFIG.example == "irregular_sampling":

    rule irregular_sampling:
        output:
            out=directory(VARIANT + "ltc"),
            result=VARIANT + "ltc/result.json",
        log:
            VARIANT_LOGS + "irregular_sampling.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(2000, 15),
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
            out=directory(VARIANT + "ltc"),
            result=VARIANT + "ltc/result.json",
        log:
            VARIANT_LOGS + "train_ltc.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(3000, 30, of="recordings", minutes_per_gb=5),
        params:
            **step("train_ltc", settings="ltc", media="media", features="features", seed="seed"),
        shell:
            STEP
