"""Which branches a config has."""

from pathlib import Path

from facevoice.pipeline.schema import Config

BRANCHES = ("relations", "sweep", "explanation", "agreement", "ltc", "asd", "au")
_EXAMPLES = {"k_selection": ("sweep", "agreement"), "irregular_sampling": ("ltc",)}
_SOURCES = {"asd": ("ava", "recordings"), "au": ("au_tables",)}


def why_absent(config: Config, stage: str) -> str | None:
    """The reason that a stage is not part of this run, if it is not."""
    if config.example:
        return None if stage in _EXAMPLES[config.example] else "Not part of this worked example."
    sources = _SOURCES.get(stage, ("recordings",))
    if any(map(config.uses, sources)):
        return None
    return f"It has no input. Give {' or '.join(f'{source}=PATH' for source in sources)}."


def branch_folders(config: Config, *branches: str) -> list[str]:
    """The output folders of the named branches, or of all, as far as they exist."""
    present = [branch for branch in branches or BRANCHES if not why_absent(config, branch)]
    models = [f"asd/{model}" for model in config.asd.models]
    return [folder for branch in present for folder in (models if branch == "asd" else [branch])]


def section_name(folder: Path) -> str:
    """A branch's folder as `branch_folders` names it."""
    return f"asd/{folder.name}" if folder.parent.name == "asd" else folder.name
