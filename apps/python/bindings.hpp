#pragma once

// The parts of train_cascade._native, which _native.pyi describes. Users see only the Python around it.

#include "apps/python/conversions.hpp"

namespace cascade::python {

/// Dataset, Model, Detector, train and validate.
void bindCascades(py::module_& module);
/// Hog, Surf and Filter.
void bindFeatures(py::module_& module);

}  // namespace cascade::python
