#pragma once

// OpenCV's own cascade and HOG detectors, which OpenCV 5 moves to another module.

#include <opencv2/core/version.hpp>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/xobjdetect.hpp>
#else
#include <opencv2/objdetect.hpp>
#endif
