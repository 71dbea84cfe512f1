"""The keywords, for editors and type checkers alone. A test holds them equal to the library's tables."""

from collections.abc import Sequence
from typing import TypedDict

from ._dataset import Data
from ._values import Pair, Path

class ReadKeywords(TypedDict, total=False):
    classes: str | Sequence[str] | None
    image_root: Path | None
    frame_step: int | None
    bit_depth: int | None

class ContextKeywords(TypedDict, total=False):
    device: str | None
    threads: int | None
    memory: str | None
    gpu_memory: str | None
    overwrite: bool | None

class DetectKeywords(TypedDict, total=False):
    scale_factor: float | None
    min_neighbors: int | None
    min_size: Pair | int | str | None
    max_size: Pair | int | str | None
    min_score: float | None
    windows: int | None
    overlap: float | None
    no_refiner: bool | None
    hit_threshold: float | None
    stride: Pair | int | str | None
    padding: Pair | int | str | None
    levels: int | None

class ValidateKeywords(DetectKeywords, ReadKeywords, ContextKeywords, total=False):
    robustness: bool | None
    hog: bool | None
    hog_model: Path | None
    save_hog: Path | None
    leakage: Data | None
    negatives: Data | None
    positives: Data | None
    results: Path | Sequence[Path] | None
    result_names: Path | None
    iou: float | None
    frame_size: Pair | int | str | None
    json: Path | None
    report: Path | None
    min_recall: float | None
    max_false_positives: float | None
    no_worse_than: Path | None

class TrainKeywords(ReadKeywords, ContextKeywords, total=False):
    folder: Path | None
    vec: Path | None
    bg: Path | None
    num_pos: int | None
    num_neg: int | None
    num_stages: int | None
    acceptance_ratio_break_value: float | None
    base_format_save: bool | None
    feature_type: str | None
    width: int | None
    height: int | None
    mode: str | None
    boost_type: str | None
    min_hit_rate: float | None
    max_false_alarm_rate: float | None
    weight_trim_rate: float | None
    max_depth: int | None
    max_weak_count: int | None
    recipe: str | None
    three_band_weight: int | None
    seed: int | None
    negatives: Data | None
    max_image_size: int | None
    validate: Data | None
    restart: bool | None
    portable: bool | None
    no_mirror: bool | None
    refiner: bool | None
    no_refiner: bool | None
    refiner_steps: int | None
    extend: Path | None
    hard_negatives: Data | None
    robustness: bool | None
    hog: bool | None
    hog_model: Path | None
    save_hog: Path | None
    leakage: Data | None
    shift: float | None
    scale: float | None
    stretch: float | None
    rotation: float | None
    lighting: float | None
    blur: float | None
    sharpen: float | None
    noise: float | None
    clutter: float | None
    hold_out: float | None
    mine: int | None
    background_views: float | None
    background_flips: int | None
    background_zoom: float | None
    negative_overlap: float | None
    max_features_per_window: float | None
    pass_rate: float | None
    least_hit_rate: float | None
    early_hit_rate: float | None
    first_stage: int | None
    stage_growth: float | None
    stage_features: int | None
    stump_features: int | None
    stump_samples: int | None
    shrinkage: float | None
    smoothing: float | None
    max_recall_loss: float | None
