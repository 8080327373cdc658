# The plan of this run, and the functions that every rule is wired with.

import json
import os
import re
import shlex
import signal
import sys
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from snakemake_interface_executor_plugins.settings import DeploymentMethod

from facevoice.errors import InputError
from facevoice.errors import MachineFault
from facevoice.pipeline.compose import compose_config
from facevoice.pipeline.compose import walk_schema
from facevoice.pipeline.file_digests import digest_of
from facevoice.pipeline.job_server import start_job_server
from facevoice.pipeline.plan import make_plan
from facevoice.pipeline.receipts import DONE
from facevoice.pipeline.start import frozen_plan
from facevoice.pipeline.start import start_run
from facevoice.pipeline.withdrawal import refuse_an_outage

HOME = Path(workflow.snakefile).parents[1]
# Where nobody reads its output any more, Snakemake would wait for good on its own log.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)


@contextmanager
def plain_errors():
    try:
        yield
    except (InputError, MachineFault, OSError) as error:
        print(f"facevoice: {error}", file=sys.stderr, flush=True)
        os._exit(1)  # Snakemake would add a traceback to any exception.


def tell(notices):
    for notice in notices:
        print(notice, file=sys.stderr, flush=True)


def plan_run():
    if workflow.remote_exec:
        return frozen_plan()
    typed = workflow.config_settings.config_args or ()
    # Cluster jobs read the frozen plan, and quotes in these words would break their scripts.
    workflow.config_settings.config_args = []
    plan = make_plan(compose_config(HOME / "config", config, typed))
    refuse_an_outage(plan)
    tell(plan.notices)
    return plan


with plain_errors():
    PLAN = plan_run()

CONFIG = PLAN.config
RESULTS = str(PLAN.results)
WORK = str(PLAN.work)
# Jobs write under `work/`. What they put in `public/` is published when the run has succeeded.
PUBLIC = f"{WORK}/public"
# `{variant}` is empty, except in a study, where it is `variants/<id>/`.
VARIANT = f"{PUBLIC}/{{variant}}"
VARIANT_DATA = f"{WORK}/data/{{variant}}"
LOGS = f"{RESULTS}/logs"
VARIANT_LOGS = f"{LOGS}/{{variant}}"


def folder(path):
    """Rules name a folder by the file that is written into it last."""
    return f"{path}/{DONE}"


HISTORY = str(PLAN.history)
CLIPS = f"{PUBLIC}/media/clips.parquet"
COUNTS = f"{PUBLIC}/media/result.json"
SHEET = f"{PUBLIC}/media/sheet.parquet"
RATIOS = folder(f"{PUBLIC}/features/ratios")
LANDMARKS = folder(f"{PUBLIC}/features/landmarks")
MFCC = folder(f"{PUBLIC}/features/mfcc")
FACE_MODELS = folder(f"{WORK}/face_models")
SPEECH_ENCODER = f"{WORK}/sound_models/speech_encoder.safetensors"
SOUND_MODELS = [
    f"{WORK}/sound_models/{model}.safetensors"
    for model in ("speech_encoder", "voice_encoder", "segmentation")
]
MEDIA_SHARDS = [f"{WORK}/media/{shard}.json" for shard in PLAN.shards]
RECIPES = {}
"""By step, the function that gives a job's recipe from its wildcards."""

ENVIRONMENT = str(HOME / "envs" / "environment.yaml")
# Through a variable, so that moving the environment doesn't count as a change to every rule.
os.environ.update(FACEVOICE_PYTHON=sys.executable)
PYTHON = '"$FACEVOICE_PYTHON"'
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
if IN_CONDA:
    # The environment holds only the libraries; the code is this very copy, through a link.
    PYTHON = f"PYTHONPATH={shlex.quote(str(PLAN.code_link.parent))} python"
STEP = PYTHON + (
    " -m facevoice.steps {params.step} {params.code} {threads}"
    " {params.values:q} {params.files:q} 2> {log:q}"
)


wildcard_constraints:
    variant="|".join(map(re.escape, PLAN.variants)) if "" not in PLAN.variants else "(?:)",
    shard=r"\d+",


def get_config(wildcards):
    """The config of a job's variant, or the run's for a job that all variants share."""
    variant = wildcards.get("variant")
    return PLAN.variants[variant].config if variant else CONFIG


def get_generated(source):
    """The demo's folder for one of the three inputs. A user's own is followed by its digest."""
    return [folder(PLAN.source(source))] if CONFIG.is_demo else [HISTORY]


def get_demo(*keys):
    """For `step`: only the demo's settings that a job reads, so that no other reruns it."""
    return lambda _: CONFIG.demo.model_dump(include=set(keys))


def step(name, reads=None, rerun_on=lambda _: None, **wanted):
    """The params of a rule that runs `facevoice.steps.<name>` through STEP.

    The step's `run` gets the rule's named inputs and outputs, and each keyword given here: a
    config key, or a function of the wildcards. The job reruns when one of them changes, as it does
    for the step's code and libraries, for any file that a setting names, and for the value of `rerun_on`.

    `reads` names one of the three inputs. The step gets its path, which is no reason to rerun.
    """

    source = reads and PLAN.source(reads)
    # Recordings are checked one by one.
    is_read_whole = reads in ("ava", "au_tables") and reads in PLAN.digests

    def resolve(wildcards):
        config = get_config(wildcards)
        return {
            key: want(wildcards) if callable(want) else reduce(getattr, want.split("."), config)
            for key, want in wanted.items()
        }

    def values(wildcards):
        return json.dumps({"values": to_jsonable_python(resolve(wildcards))})

    def watched(wildcards):
        """The digest of each file or folder that must stay as planned while the job runs."""
        found = [rerun_on(wildcards), *resolve(wildcards).values()]
        found += [v for s in found if isinstance(s, BaseModel) for _, v, _ in walk_schema(s)]
        digests = {str(p): PLAN.digests.get(f"file:{p}") for p in found if isinstance(p, Path)}
        if is_read_whole:
            digests[source] = PLAN.digests[reads]
        return {path: digest for path, digest in digests.items() if digest}

    def recipe(wildcards):
        named = {path: own for path, own in watched(wildcards).items() if path != source}
        return {
            "step": name,
            "wildcards": dict(wildcards.items()),
            "code": code_of(name),
            "sources": {reads: PLAN.digests[reads]} if is_read_whole else {},
            "settings": digest_of([values(wildcards), str(rerun_on(wildcards)), *named.values()]),
        }

    def files(wildcards, input, output):
        """Snakemake reruns nothing for a function that takes `input`."""
        job = {"inputs": dict(input.items()), "outputs": dict(output.items()), "work": WORK}
        sources = {reads: PLAN.listing(reads)} if reads else {}
        if reads == "recordings":
            sources["present_only"] = PLAN.present_only
        job |= {"sources": sources, "watched": watched(wildcards), "recipe": recipe(wildcards)}
        return json.dumps(job | {"is_forced": name in get_forced()})

    if not reads or CONFIG.uses(reads):
        RECIPES[name] = recipe
    return {
        "step": name,
        "code": PLAN.code[name],
        "values": values,
        "recipe": lambda wildcards: json.dumps(recipe(wildcards)),
        "files": files,
    }


def get_forced():
    """The steps that the user asks to be done again. Snakemake forces every job on a cluster."""
    if workflow.remote_exec:
        return PLAN.forced
    return set(PLAN.code if workflow.dag_settings.forceall else workflow.dag_settings.forcerun)


def code_of(step):
    """Under conda, a job's libraries are those of the environment's file."""
    libraries = Path(ENVIRONMENT).read_text() if IN_CONDA else PLAN.libraries[step]
    return digest_of([PLAN.code[step], libraries])


def needs(memory_mb, minutes, *, of=None, memory_per_gb=0, minutes_per_gb=0):
    """A rule's resources. They grow with the size of the input `of`, and double on each retry."""

    def grown(base, per_gb):
        def amount(wildcards, attempt):
            gigabytes = PLAN.megabytes.get(wildcards.get("shard") or of, 0) / 1000
            return round((base + per_gb * gigabytes) * 2 ** (attempt - 1))

        return amount

    return {"mem_mb": grown(memory_mb, memory_per_gb), "runtime": grown(minutes, minutes_per_gb)}


def gpus(get_training_settings):
    """A rule's `gpu` resource: what its training settings ask for by `accelerator=gpu`."""

    def count(wildcards):
        settings = get_training_settings(wildcards)
        return settings.devices if settings.accelerator == "gpu" else 0

    return count


def gpu_model(get_training_settings):
    """A rule's `gpu_model` resource. With no GPU it must be absent, or Slurm is asked for `a100:0`."""
    count = gpus(get_training_settings)
    return lambda wildcards: CONFIG.gpu_model if count(wildcards) else None


def begin():
    PLAN.forced = get_forced()
    with plain_errors():
        start_run(PLAN)
    if workflow.local_exec and not IN_CONDA:
        start_job_server()
