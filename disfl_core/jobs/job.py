"""All that a background run needs, as JSON, so that it depends on no open tab and on no file that may change."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from disfl_core.jobs.plan import Plan
from disfl_core.paths import write_whole
from disfl_core.training.data import TrainingData
from disfl_core.transcript import codec

JOB_FILE, DATA_FILE = "job.json", "data.json"


@dataclass(frozen=True)
class Job:
    name: str
    against: str
    """The old model of the closing comparison."""
    architecture: str | None = None
    start: str | None = None
    overrides: dict[str, Any] = field(default_factory=dict)
    about: str = ""
    """The data, in words."""
    begun: str = ""
    """When, in ISO form."""

    @property
    def command(self) -> str:
        return f"The app's Train page, {self.begun}"

    @classmethod
    def read(cls, folder: Path) -> "Job":
        return cls(**json.loads((folder / JOB_FILE).read_bytes()))

    def write(self, folder: Path) -> None:
        write_whole(folder / JOB_FILE, json.dumps(asdict(self), indent=1).encode())


def write_plan(plan: Plan, folder: Path) -> None:
    parts = [[msgspec.Raw(codec.encode(one)) for one in part] for part in (plan.data.train, plan.data.dev, plan.test)]
    write_whole(folder / DATA_FILE, msgspec.json.encode(parts))


def read_plan(folder: Path) -> Plan:
    parts = msgspec.json.decode((folder / DATA_FILE).read_bytes(), type=list[list[msgspec.Raw]])
    train, dev, test = ([codec.decode(bytes(one)) for one in part] for part in parts)
    return Plan(TrainingData(train, dev), test)
