#pragma once

#include "trainer/backend/object_detector.hpp"

namespace cascade {

/// As makeDetector. But with the device `auto` a cascade works on the CPU until its pace there shows that a
/// GPU will repay its start, and goes on there while the GPU starts. It then has no `windows` and no `whole`.
std::unique_ptr<ObjectDetector> makeMovingDetector(const DetectionModel& model, Runtime& runtime);

}  // namespace cascade
