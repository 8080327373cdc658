# The k-sweep, and the agreement of face and voice clusters.


rule sweep:
    input:
        get_target("sweep"),


rule agreement:
    input:
        get_target("agreement"),


if CONFIG.example == "k_selection":

    rule sweep_example:
        input:
            history=HISTORY,
        output:
            out=folder(f"{VARIANT_DATA}sweep"),
        log:
            f"{VARIANT_LOGS}sweep_example.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(1000, 10),
        params:
            **step("sweep_example", settings="sweep", seed="seed"),
        shell:
            STEP

    rule measure_example_agreement:
        input:
            sweep=folder(f"{VARIANT_DATA}sweep"),
        output:
            out=folder(f"{VARIANT_DATA}agreement"),
        log:
            f"{VARIANT_LOGS}measure_example_agreement.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(1000, 10),
        params:
            **step("measure_example_agreement", settings="agreement", seed="seed"),
        shell:
            STEP

else:

    rule sweep_people:
        input:
            ratios=RATIOS,
            shapes=SHAPES,
            mfcc=MFCC,
            measures=MEASURES,
            band=BAND,
        output:
            out=folder(f"{VARIANT_DATA}sweep"),
        log:
            f"{VARIANT_LOGS}sweep_people.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(2000, 15, of="recordings", memory_per_gb=20, minutes_per_gb=0.2),
        params:
            **step("sweep_people", settings="sweep", seed="seed"),
        shell:
            STEP

    rule measure_agreement:
        input:
            sweep=folder(f"{VARIANT_DATA}sweep"),
            clips=CLIPS,
            sheet=SHEET,
            measures=MEASURES,
        output:
            out=folder(f"{VARIANT_DATA}agreement"),
        log:
            f"{VARIANT_LOGS}measure_agreement.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(2000, 15, of="recordings", memory_per_gb=5, minutes_per_gb=0.1),
        params:
            **step("measure_agreement", settings="agreement", seed="seed"),
        shell:
            STEP

    rule describe_people:
        input:
            clips=CLIPS,
            sheet=SHEET,
            shapes=SHAPES,
            measures=MEASURES,
            sweep=folder(f"{VARIANT_DATA}sweep"),
        output:
            people=f"{VARIANT}people.csv",
            out=folder(f"{VARIANT_DATA}explanation"),
        log:
            f"{VARIANT_LOGS}describe_people.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(2000, 10, of="recordings", memory_per_gb=5),
        params:
            **step("describe_people"),
        shell:
            STEP
