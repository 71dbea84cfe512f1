#pragma once

// Making and fitting affine maps, which OpenCV 5 has moved to a module of their own.

#include <opencv2/imgproc.hpp>

#if CV_VERSION_MAJOR >= 5
#include <opencv2/geometry.hpp>
#else
#include <opencv2/calib3d.hpp>
#endif
