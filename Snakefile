# facevoice: from recordings to one report. See README.md.


include: "workflow/common.smk"
include: "workflow/publish.smk"


rule all:
    default_target: True
    input:
        lambda _: published(f"{PUBLIC}/report.html", *[REVIEW_PAGE] * HAS_REVIEW),


include: "rules/demo.smk"
include: "rules/media.smk"
include: "rules/features.smk"
include: "rules/clusters.smk"
include: "rules/relations.smk"
include: "rules/ltc.smk"
include: "rules/asd.smk"
include: "rules/au.smk"
include: "rules/render.smk"
include: "rules/report.smk"
include: "rules/review.smk"
include: "rules/publish.smk"


onstart:
    begin()


onsuccess:
    publish()
