#include <algorithm>

#include "gpu/cascade/tiled_cascade.cuh"
#include "gpu/cascade/undivided_window.hpp"

namespace cascade {
namespace {

constexpr int bytes = sizeof(uint32_t);

BoxCorners inBytes(BoxCorners box) {
  return {box.origin * bytes, box.alongWidth * bytes, box.alongHeight * bytes, box.opposite * bytes};
}

void countInBytes(PlacedCascade& placed) {
  for (HaarTest& test : placed.haar) {
    for (BoxCorners& box : test.boxes) box = inBytes(box);
  }
  for (LbpTest& test : placed.lbp) {
    for (int& column : test.columns) column *= bytes;
    for (int& row : test.rows) row *= bytes;
  }
}

PlacedStump stumpAt(const PlacedCascade& placed, int node) {
  using enum PlacedStump::Boxes;
  const HaarTest& test = placed.haar[node];
  const int* leaf = placed.branches[node].leaf;
  const auto ofTwo = test.sharesSide() ? sharingASide : two;
  return {{test.boxes[0], test.boxes[1]},
          {test.weights[0], test.weights[1]},
          test.threshold,
          test.weights[2] != 0 ? three : ofTwo,
          {leaf[0], leaf[1]}};
}

}  // namespace

template <int largestStep>
LeadingStages<largestStep> TiledCascade::leadingStages() const {
  LeadingStages<largestStep> leading;
  if (placed_[0].haar.empty()) return leading;
  // The last stage is left out, since its sums are reported.
  const std::span stages = std::span(placed_[0].stages).first(placed_[0].stages.size() - 1);
  for (const PlacedStage& stage : stages) {
    if (leading.count == leading.mostStages || !stage.stumpsOnly || stage.endNode > leading.mostNodes) break;
    leading.stages[leading.count++] = stage;
    for (int step = 0; step < largestStep; ++step) {
      for (int node = stage.firstNode; node < stage.endNode; ++node)
        leading.nodes[step][node] = stumpAt(placed_[step], node);
    }
  }
  return leading;
}

template LeadingStages<1> TiledCascade::leadingStages() const;
template LeadingStages<2> TiledCascade::leadingStages() const;

void TiledCascade::upload(const FlatCascade& cascade, int largestStep, const CudaStream& stream) {
  const CascadeView flat = cascade.view();
  const auto copied = [&](auto& buffer, const auto& items) {
    buffer.upload(items, stream);
    return buffer.data();
  };
  planes = flat.planes;
  tileEntries = 0;
  float tolerance = 0;
  for (const FlatNode& node : cascade.nodes()) tolerance = std::max(tolerance, toleranceFor(node.threshold));
  nodes_.upload(cascade.nodes(), stream);
  for (int step = 1; step <= largestStep; ++step) {
    // An odd number of pieces or of entries, so that the windows of a column spread over the banks.
    const int width = (tileColumns - 1) * step + flat.window.width + 1;
    const int pitch = step == 1 ? roundUp(width, entriesPerPiece) | entriesPerPiece : width | 1;
    const IntegralLayout layout = rowLayout(pitch, {.tilted = planes.tilted});
    PlacedCascade& placed = placed_[step - 1];
    placed.place(flat, layout, step == 2 ? pitch : 0);
    countInBytes(placed);
    Buffers& buffers = buffers_[step - 1];
    PlacedView view = placed.view();
    view.contrastCorners = inBytes(view.contrastCorners);
    view.haar = copied(buffers.haar, placed.haar);
    view.lbp = copied(buffers.lbp, placed.lbp);
    view.branches = copied(buffers.branches, placed.branches);
    view.nodes = nodes_.data();
    view.roots = copied(buffers.roots, placed.roots);
    view.stages = copied(buffers.stages, placed.stages);
    const int rows = mostTileRows / step;
    shapes[step - 1] = {view, layout, pitch, rows, tolerance};
    const size_t entries = layout.at(0, (rows - 1) * step + flat.window.height + 1);
    tileEntries = std::max(tileEntries, roundUp<size_t>(entries, entriesPerPiece));
  }
}

}  // namespace cascade
