"""The k-sweep, and the agreement of face and voice clusters."""


rule sweep:
    input:
        get_target("sweep"),


rule agreement:
    input:
        get_target("agreement"),


rule sweep_people:
    input:
        ratios=RATIOS,
        landmarks=LANDMARKS,
        mfcc=MFCC,
    output:
        out=directory(VARIANT + "sweep"),
        result=VARIANT + "sweep/result.json",
    log:
        VARIANT_LOGS + "sweep_people.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(2000, 15, of="recordings", memory_per_gb=20, minutes_per_gb=0.2),
    params:
        **step("sweep_people", settings="sweep", seed="seed"),
    shell:
        STEP


rule measure_agreement:
    input:
        sweep=VARIANT + "sweep",
        clips=CLIPS,
        sheet=SHEET,
    output:
        out=directory(VARIANT + "agreement"),
        result=VARIANT + "agreement/result.json",
    log:
        VARIANT_LOGS + "measure_agreement.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(2000, 15, of="recordings", memory_per_gb=5, minutes_per_gb=0.1),
    params:
        **step("measure_agreement", settings="agreement", seed="seed"),
    shell:
        STEP
