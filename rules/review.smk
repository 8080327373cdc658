# The private page that shows what cleaning did.


include: "../workflow/review.smk"


rule review:
    input:
        get_review,


rule make_previews:
    input:
        shard=f"{WORK}/media/{{shard}}.json",
    output:
        out=f"{WORK}/previews/{{shard}}.txt",
    log:
        f"{LOGS}/make_previews/{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(1000, 10, minutes_per_gb=1),
    params:
        **step("make_previews", version=lambda _: PLAN.version("make_previews")),
    shell:
        STEP


rule write_review:
    input:
        shards=MEDIA_SHARDS,
        versions=expand(f"{WORK}/previews/{{shard}}.txt", shard=PLAN.shards),
        clips=CLIPS,
    output:
        page=REVIEW_PAGE,
        previews=folder(f"{REVIEW}/{PREVIEW_FOLDER}"),
    log:
        f"{LOGS}/write_review.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(1000, 10, of="recordings", memory_per_gb=10, minutes_per_gb=0.2),
    params:
        **step(
            "write_review",
            reads="recordings",
            planned=lambda _: PLAN.digests.get("recordings"),
            # The page's sheet has absolute paths, so it goes stale when its files move.
            rerun_on=lambda _: os.path.realpath(PLAN.source("recordings")),
            started_in=lambda _: os.getcwd(),
            run_name="run_name",
            people="person_rule",
            is_demo="is_demo",
        ),
    shell:
        STEP
