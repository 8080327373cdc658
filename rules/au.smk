# The model from action units to landmarks.


rule au:
    input:
        get_target("au"),


rule fit_au:
    input:
        generated=get_generated("au_tables"),
    output:
        out=folder(f"{VARIANT_DATA}au"),
    log:
        f"{VARIANT_LOGS}fit_au.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(1500, 5, of="au_tables", memory_per_gb=200, minutes_per_gb=2),
    params:
        **step("fit_au", reads="au_tables", settings="au", seed="seed", rule="person_rule"),
    shell:
        STEP
