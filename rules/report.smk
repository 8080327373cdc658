# The summary, the comparison of a study's variants, and the page.


include: "../workflow/report.smk"


rule report:
    input:
        lambda _: published(f"{PUBLIC}/report.html"),


rule record_provenance:
    input:
        history=HISTORY,
    output:
        resolved=RESOLVED,
        provenance=PROVENANCE,
    log:
        f"{LOGS}/record_provenance.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(300, 5),
    params:
        **step(
            "record_provenance",
            config=lambda _: CONFIG,
            digests=lambda _: PLAN.digests,
            code=lambda _: PLAN.code,
            rerun_on=lambda _: PLAN.libraries,
        ),
    shell:
        STEP


rule describe_cleaning:
    input:
        clips=CLIPS,
        counts=COUNTS,
    output:
        out=folder(f"{PUBLIC}/cleaning"),
        dropped=f"{PUBLIC}/dropped.csv",
    log:
        f"{LOGS}/describe_cleaning.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(1000, 5),
    params:
        **step("describe_cleaning", media="media", features="features"),
    shell:
        STEP


rule write_summary:
    input:
        sections=get_folders(get_summary_names),
    output:
        summary=f"{VARIANT}summary.json",
    log:
        f"{VARIANT_LOGS}write_summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(300, 5),
    params:
        **step(
            "write_summary",
            absent=lambda _: {key: why_absent(CONFIG, key) or "" for key in ("clips", *BRANCHES)},
        ),
    shell:
        STEP


rule compare_planted:
    input:
        truth=f"{PUBLIC}/corpus/truth.json",
        clips=CLIPS,
        sweep=folder(f"{VARIANT}sweep"),
        relations=folder(f"{VARIANT}relations"),
        summary=f"{VARIANT}summary.json",
    output:
        out=folder(f"{VARIANT}planted"),
    log:
        f"{VARIANT_LOGS}compare_planted.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(1000, 5),
    params:
        **step("compare_planted"),
    shell:
        STEP


rule write_report:
    input:
        sections=get_folders(get_page_names),
        tables=FLOW_TABLES,
        after=f"{VARIANT}summary.json",
        provenance=PROVENANCE,
    output:
        flow=folder(f"{VARIANT}flow"),
        page=report(f"{VARIANT}report.html", category="Reports"),
    log:
        f"{VARIANT_LOGS}write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(1000, 5),
    params:
        **step("write_report", variant=get_variant_title),
    shell:
        STEP


if IS_STUDY:

    rule compare_variants:
        input:
            summaries=expand(f"{VARIANT}summary.json", variant=PLAN.variants),
        output:
            out=folder(f"{PUBLIC}/study"),
        log:
            f"{LOGS}/compare_variants.log",
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(1000, 10),
        params:
            **step("compare_variants", variants=get_variants),
        shell:
            STEP

    # Apart from `study/`, so that its outputs are those of a plain run's rule. Snakemake would
    # otherwise take that run's summary for this one's.
    use rule write_summary as write_study_summary with:
        input:
            study=folder(f"{PUBLIC}/study"),
            summaries=expand(f"{VARIANT}summary.json", variant=PLAN.variants),
        output:
            summary=f"{PUBLIC}/summary.json",
        log:
            f"{LOGS}/write_study_summary.log",
        params:
            **step("write_study_summary"),

    use rule write_report as write_study_report with:
        input:
            sections=[folder(f"{PUBLIC}/{name}") for name in ["study", *CLEANING]],
            after=[
                f"{PUBLIC}/summary.json",
                *expand(f"{VARIANT}report.html", variant=PLAN.variants),
            ],
            tables=FLOW_TABLES,
            provenance=PROVENANCE,
        output:
            flow=folder(f"{PUBLIC}/flow"),
            page=report(f"{PUBLIC}/report.html", category="Reports"),
        log:
            f"{LOGS}/write_report.log",
        params:
            **step("write_report", variant=get_variant_title),
