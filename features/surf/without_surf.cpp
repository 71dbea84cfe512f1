// Stands in for the rest of this folder in a build with CASCADE_SURF off.

#include <stdexcept>

#include "features/base/basic_features.hpp"
#include "features/surf/surf_engine.hpp"

namespace cascade {
namespace {

[[noreturn]] void refuseSurf() {
  throw std::runtime_error("this build has no SURF: it was made with CASCADE_SURF off");
}

using Images = std::vector<cv::Mat>;
using KeypointLists = std::vector<std::vector<cv::KeyPoint>>;

}  // namespace

const SurfTables& surfTables() { refuseSurf(); }

struct BasicSurf::State {};

BasicSurf::BasicSurf(const SurfOptions&, const BasicDevice&) { refuseSurf(); }
BasicSurf::BasicSurf(BasicSurf&&) noexcept = default;
BasicSurf& BasicSurf::operator=(BasicSurf&&) noexcept = default;
BasicSurf::~BasicSurf() = default;

bool BasicSurf::isBuiltIn() { return false; }
std::vector<SurfFeatures> BasicSurf::detect(const Images&, const Images&) { refuseSurf(); }
std::vector<SurfFeatures> BasicSurf::describe(const Images&, const KeypointLists&) { refuseSurf(); }
void BasicSurf::detectAsync(const Images&, const Images&) { refuseSurf(); }
void BasicSurf::describeAsync(const Images&, const KeypointLists&) { refuseSurf(); }
std::vector<SurfFeatures> BasicSurf::finish(Memory) { refuseSurf(); }

}  // namespace cascade
