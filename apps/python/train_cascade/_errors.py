"""The exceptions beyond Python's own. A wrong option raises ValueError or TypeError."""

from __future__ import annotations

from ._results import Validation


class InputError(RuntimeError):
    """A file, a picture or a device cannot be used."""


class PoorResultError(RuntimeError):
    """The work was done, and the model is of no use."""


class GateError(PoorResultError):
    """A model failed a gate of `validate`. All its figures are in `validation`."""

    def __init__(self, validation: Validation) -> None:
        super().__init__(validation)
        self.validation = validation

    def __str__(self) -> str:
        return "; ".join(self.validation.failed_gates)
