# Targets, and publishing what they ask for.

from functools import cache
from uuid import uuid4

from snakemake.iocontainers import Wildcards

from facevoice.pipeline.branches import BRANCHES
from facevoice.pipeline.branches import branch_folders
from facevoice.pipeline.branches import why_absent
from facevoice.pipeline.publication import Publication

RESOLVED = f"{PUBLIC}/config.yaml"
PUBLISH = f"{WORK}/plans/{uuid4().hex}.publish"
"""Never there yet, so that asking for it always gives Snakemake a job."""


def is_current(recipe):
    """Whether nothing in this run's code, inputs or settings goes against an earlier job's.

    A job that this config does not have, such as that of a variant it left out, may still be.
    """
    if recipe.step not in PLAN.code or recipe.code != code_of(recipe.step):
        return False
    if any(PLAN.digests.get(key, digest) != digest for key, digest in recipe.sources.items()):
        return False
    try:
        return (
            RECIPES[recipe.step](Wildcards(fromdict=recipe.wildcards))["settings"]
            == recipe.settings
        )
    except KeyError:
        return True


@cache
def before_the_run():
    with plain_errors():
        publication = Publication(PLAN, is_current)
    if workflow.output_settings.dryrun:
        tell(publication.forecast())
    return publication


def published(*paths):
    """The input of a target's rule. Snakemake calls `onsuccess` only if it has a job to run."""
    wanted = [*paths, RESOLVED]
    return [*wanted, PUBLISH] if before_the_run().is_due(wanted) else wanted


def get_target(stage, *paths):
    """For a stage's target rule: `paths`, or else the summary, which asks for the branch."""

    def wanted(_):
        with plain_errors():
            if reason := why_absent(CONFIG, stage):
                raise InputError(f"This run has no target '{stage}'. {reason}")
        return published(*paths or [f"{PUBLIC}/summary.json"])

    return wanted


def name_in_results(target):
    """A target's path within the results folder, if it is the path of something published."""
    path = Path(os.path.relpath(target, RESULTS))
    return path if path.parts[:1] not in [(), ("..",), ("work",)] else None


def get_path_target(target):
    def wanted(_):
        name = name_in_results(target)
        outputs = [folder(f"{PUBLIC}/{own}") for own in [name, *name.parents[:-1]]]
        for output in [*outputs, f"{PUBLIC}/{name}"]:
            if any(own.is_producer(output) for own in workflow.rules):
                return published(output)
        with plain_errors():
            raise InputError(f"This run makes no {target}. Check the path, and the config.")

    return wanted


def publish():
    made = [str(path) for job in workflow.dag.jobs for path in job.output]
    with plain_errors():
        tell(Publication(PLAN, is_current).publish(made))
    if HAS_REVIEW and REVIEW_PAGE in made:
        print(f"What cleaning did (private): {RESULTS}/review/index.html", flush=True)
    if f"{PUBLIC}/report.html" in made:
        print(f"Report: {RESULTS}/report.html", flush=True)
