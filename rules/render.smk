# Putting each branch's findings into words and figures. These rules compute nothing.

EXAMPLES = {
    "k_selection": {"sweep": "render_example_sweep", "agreement": "render_example_agreement"},
    "irregular_sampling": {"ltc": "render_sinusoids"},
}

for branch in BRANCHES:
    renderer = EXAMPLES.get(CONFIG.example, {}).get(branch, f"render_{branch}")
    section = "asd/{model}" if branch == "asd" else branch

    rule:
        name:
            renderer
        input:
            found=folder(f"{VARIANT_DATA}{section}"),
        output:
            out=folder(f"{VARIANT}{section}"),
        log:
            f"{VARIANT_LOGS}{section.replace(branch, renderer)}.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **needs(2000, 10),
        params:
            **step(renderer),
        shell:
            STEP
