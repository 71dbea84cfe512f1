#pragma once

#include <nlohmann/json_fwd.hpp>

#include "trainer/interface/results.hpp"

namespace cascade {

/// A few lines for a person.
std::string assessmentText(const Assessment& assessment);
std::string heldOutText(const std::optional<HeldOutQuality>& quality);
/// As the manifest and the JSON log have it.
nlohmann::ordered_json assessmentJson(const Assessment& assessment);

}  // namespace cascade
