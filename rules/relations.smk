# Which facial measures go with which vocal ones.


include: "../workflow/relations.smk"


rule relations:
    input:
        get_target("relations"),


rule relate_measures:
    input:
        clips=CLIPS,
        sheet=SHEET,
        shapes=SHAPES,
        mfcc=MFCC,
        measures=MEASURES,
        halves=HALVES,
        band=BAND,
    output:
        out=folder(f"{VARIANT_DATA}relations"),
    log:
        f"{VARIANT_LOGS}relate_measures.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs(2000, 15, of="recordings", memory_per_gb=20, minutes_per_gb=0.2),
    params:
        **step("relate_measures", settings=get_relations, seed="seed"),
    shell:
        STEP
