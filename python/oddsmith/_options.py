"""The keyword arguments that several functions share."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict

Label = str | int | float | bool
Names = str | Iterable[str]


class ModelOptions(TypedDict, total=False):
    """Everything beside the formula that defines a model. `oddsmith.fit` explains each."""

    event: Label | None
    factor: Names | None
    reference: Mapping[str, Label] | None
    family: Literal["binary", "multinomial"] | None
    label_case: Literal["refuse", "merge", "keep"] | None
    weights: str | None
    sampling_weights: str | None
    vcov: Literal["model", "hc0", "hc1", "hc3"] | None
    cluster: str | None
    firth: bool
    case_control: bool
    prevalence: float | None


def listed(names: Names | None) -> list[str]:
    """One name or several, as a list."""
    if names is None:
        return []
    return [names] if isinstance(names, str) else [str(name) for name in names]
