"""The standard Switchboard splits, by a file's name."""

from disfl_core.formats.switchboard import SPLITS, call_named  # noqa: F401


def call_number(name: str) -> int | None:
    return call.number if (call := call_named(name)) else None


def is_unannotated(name: str) -> bool:
    return not call.is_annotated if (call := call_named(name)) else False


def split_of(name: str) -> str | None:
    return call.split if (call := call_named(name)) else None
