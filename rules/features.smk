# Landmarks, shapes, ratios, MFCCs and named measures of what cleaning kept.

SHAPES = folder(f"{PUBLIC}/features/shapes")
MEASURES = folder(f"{PUBLIC}/features/measures")
HALVES = folder(f"{PUBLIC}/features/halves")
BAND = f"{PUBLIC}/features/band.json"


rule features:
    input:
        get_target("features", RATIOS, LANDMARKS, SHAPES, MFCC, MEASURES, COUNTS),


rule extract_features:
    input:
        shard=f"{WORK}/media/{{shard}}.json",
        clips=CLIPS,
    output:
        out=f"{WORK}/features/{{shard}}.txt",
    log:
        f"{LOGS}/extract_features/{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(1000, 10, minutes_per_gb=1),
    params:
        **step(
            "extract_features",
            settings="features",
            version=lambda _: PLAN.version("extract_features", CONFIG.features),
        ),
    shell:
        STEP


rule gather_features:
    input:
        shards=MEDIA_SHARDS,
        versions=expand(f"{WORK}/features/{{shard}}.txt", shard=PLAN.shards),
        clips=CLIPS,
    output:
        ratios=RATIOS,
        landmarks=LANDMARKS,
        shapes=SHAPES,
        mfcc=MFCC,
        measures=MEASURES,
        halves=HALVES,
        band=BAND,
    log:
        f"{LOGS}/gather_features.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(2000, 10, of="recordings", minutes_per_gb=0.5),
    params:
        **step("gather_features", settings="features"),
    shell:
        STEP
