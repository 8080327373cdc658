# Paths and input functions for rules/review.smk.

from facevoice.review.settings import PREVIEW_FOLDER

REVIEW = f"{PUBLIC}/review"
REVIEW_PAGE = f"{REVIEW}/index.html"
HAS_REVIEW = CONFIG.review.enabled and not why_absent(CONFIG, "review")


def get_review(wildcards):
    with plain_errors():
        if not CONFIG.review.enabled:
            raise InputError("This run has no target 'review'. Set review.enabled=true.")
    return get_target("review", REVIEW_PAGE, COUNTS)(wildcards)
