"""Trains, runs and validates object detectors, and has HOG, SURF and filters, on a GPU or the CPU.

Images are NumPy arrays as cv2 has them: rows first, and colour as BGR. docs/python.md is the manual.
"""

from . import _native
from ._classifier import CascadeClassifier
from ._dataset import Dataset
from ._detector import Detection, Detector, Model
from ._errors import GateError, InputError, PoorResultError
from ._features import Filter, Hog, Surf, SurfFeatures
from ._results import ClassFigures, Figures, TrainResult, Validation
from ._runs import train, validate

__version__: str = _native.version
__all__ = [
    "CascadeClassifier",
    "ClassFigures",
    "Dataset",
    "Detection",
    "Detector",
    "Figures",
    "Filter",
    "GateError",
    "Hog",
    "InputError",
    "Model",
    "PoorResultError",
    "Surf",
    "SurfFeatures",
    "TrainResult",
    "Validation",
    "train",
    "validate",
]
