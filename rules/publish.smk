# Published files are no rule's output, since Snakemake would delete one that is in a job's way.


rule ask_to_publish:
    output:
        PUBLISH,
    log:
        f"{WORK}/ask_to_publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "touch {output:q} 2> {log:q}"


# So that a published path is still a target, each on the command line becomes a rule's name.
# Snakemake tells its targets only after it has read the rules.
for target in filter(name_in_results, set(filter(None, sys.argv))):

    rule:
        name:
            target
        input:
            get_path_target(target),
