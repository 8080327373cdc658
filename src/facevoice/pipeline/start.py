"""What a run does to its results folder before its first job. A dry run does none of it."""

import os
from pathlib import Path
from uuid import uuid4

from facevoice.errors import InputError
from facevoice.io.atomic import write_whole
from facevoice.pipeline.code_digest import PACKAGE
from facevoice.pipeline.ownership import FROZEN_PLAN, is_superseded, take_ownership
from facevoice.pipeline.plan import Plan
from facevoice.pipeline.record import Record
from facevoice.pipeline.withdrawal import refuse_an_outage


def start_run(plan: Plan) -> None:
    """Claim the results folder, and freeze the plan for the jobs that read it later."""
    take_ownership(plan.work / "lock")
    # Another run may have come between.
    plan.record = Record.read(plan.results).joined_by(plan.run, plan.results)
    refuse_an_outage(plan)
    plan.record.save(plan.results)
    for earlier in plan.work.glob("plans/*"):
        earlier.unlink()  # The jobs of a killed run stop when its plan is gone.
    plan.file_digests.save()
    plan.code_link.parent.mkdir(exist_ok=True)
    plan.code_link.unlink(missing_ok=True)
    plan.code_link.symlink_to(PACKAGE)
    frozen = plan.work / "plans" / f"{uuid4().hex}.json"
    write_whole(frozen, plan.model_dump_json())
    os.environ[FROZEN_PLAN] = str(frozen.absolute())


def frozen_plan() -> Plan:
    """The plan of the run that submitted this cluster job."""
    if FROZEN_PLAN not in os.environ:
        raise InputError(
            f"{FROZEN_PLAN} did not reach this job. Let the cluster pass on variables."
        )
    if is_superseded():
        raise InputError("A later run has taken over this job's results, so it does nothing.")
    return Plan.model_validate_json(Path(os.environ[FROZEN_PLAN]).read_bytes())
