// Stands in for the rest of this folder in a build with CASCADE_SURF off.

#include <stdexcept>

#include "features/image_features.hpp"

namespace cascade {
namespace {

[[noreturn]] void refuseSurf() {
  throw std::runtime_error("this build has no SURF: it was made with CASCADE_SURF off");
}

using Images = std::vector<cv::Mat>;
using KeypointLists = std::vector<std::vector<cv::KeyPoint>>;

}  // namespace

struct Surf::State {};

Surf::Surf(const SurfOptions&, const Device&) { refuseSurf(); }
Surf::Surf(Surf&&) noexcept = default;
Surf& Surf::operator=(Surf&&) noexcept = default;
Surf::~Surf() = default;

bool Surf::isBuiltIn() { return false; }
std::vector<SurfFeatures> Surf::detect(const Images&, const Images&) { refuseSurf(); }
std::vector<SurfFeatures> Surf::describe(const Images&, const KeypointLists&) { refuseSurf(); }
void Surf::detectAsync(const Images&, const Images&) { refuseSurf(); }
void Surf::describeAsync(const Images&, const KeypointLists&) { refuseSurf(); }
std::vector<SurfFeatures> Surf::finish(Memory) { refuseSurf(); }

}  // namespace cascade
