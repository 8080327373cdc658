"""Save the resolved config, and what the run was made with."""

import json
from pathlib import Path

import yaml

from facevoice.pipeline.provenance import describe_run
from facevoice.pipeline.schema import Config


def run(
    *,
    resolved: Path,
    provenance: Path,
    config: Config,
    digests: dict[str, str],
    code: dict[str, str],
) -> None:
    resolved.write_text(yaml.safe_dump(config.model_dump(mode="json"), sort_keys=False))
    provenance.write_text(
        json.dumps(describe_run(config, digests) | {"code_digests": code}, indent=1)
    )
