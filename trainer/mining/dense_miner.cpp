#include "trainer/mining/dense_miner.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "features/base/interruption.hpp"

namespace cascade {
namespace {

/// The end of the run from `first` that has at least that many sheets and that many windows, or else `end`.
size_t endOfRun(const Sheets& sheets, size_t first, size_t end, size_t leastSheets, uint64_t leastWindows) {
  return std::min(
      end, std::max(first + leastSheets, sheets.sheetWith(sheets.windowsBefore(first) + leastWindows) + 1));
}

/// The end of the run of sheets over which a stage's negatives are spread. More pictures give more kinds of
/// background, up to a point past which a longer run made no better models.
size_t endOfSpread(const Sheets& sheets, size_t first, size_t end) {
  constexpr size_t leastSheets = 32;
  const uint64_t windows = sheets.windowsBefore(end) - sheets.windowsBefore(first);
  return endOfRun(sheets, first, end, leastSheets,
                  std::clamp<uint64_t>(windows / 10, 20'000'000, 100'000'000));
}

double shareOf(size_t part, size_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

}  // namespace

struct DenseMiner::Search {
  const FlatCascade& cascade;
  WindowJudge judge;
  std::unique_ptr<WindowDetector> detector;
  const std::stop_token& stop;
  const std::function<void(const MiningProgress&)>& onProgress;

  int stageCount() const { return cascade.view().stageCount; }
};

DenseMiner::DenseMiner(const Sheets& sheets, size_t hardCount, DetectorMaker makeDetector, uint64_t seed,
                       bool scansQuickly)
    : sheets_(sheets),
      hardCount_(hardCount),
      window_(sheets.window()),
      makeDetector_(std::move(makeDetector)),
      seed_(seed),
      scansQuickly_(scansQuickly),
      survivors_(sheets.count()) {}

DenseNegatives DenseMiner::mine(const FlatCascade& cascade, size_t count, const std::stop_token& stop,
                                const std::function<void(const MiningProgress&)>& onProgress) {
  Search search{cascade, WindowJudge(cascade), nullptr, stop, onProgress};
  const auto mineIn = [&](size_t first, size_t end, size_t wanted) {
    if (first == end || wanted == 0) return DenseNegatives{WindowSet(window_)};
    std::optional<DenseNegatives> drawn = draw(search, first, end, wanted);
    return drawn ? std::move(*drawn) : scan(search, first, end, wanted);
  };
  const bool hasOthers = hardCount_ < sheets_.count();
  DenseNegatives mined = mineIn(0, hardCount_, hasOthers ? count / 2 : count);
  mined.hardCount = mined.windows.size();
  const DenseNegatives others = mineIn(hardCount_, sheets_.count(), count - mined.windows.size());
  mined.windows.append(others.windows);
  mined.acceptanceRatio = std::max(mined.acceptanceRatio, others.acceptanceRatio);
  return mined;
}

WindowSet DenseMiner::drawTextures() const {
  constexpr size_t count = 4096;
  return drawNegatives(hardCount_ < sheets_.count() ? hardCount_ : 0, sheets_.count(), count,
                       Random(seed_, Draw::textures));
}

WindowSet DenseMiner::drawNegatives(size_t firstSheet, size_t endSheet, size_t count,
                                    const Random& stream) const {
  // Each sheet has to be made before a window can be cut from it.
  endSheet = endOfSpread(sheets_, firstSheet, endSheet);
  return sampleWindows(sheets_, firstSheet, endSheet, count, stream, Keep::negatives);
}

std::optional<DenseNegatives> DenseMiner::draw(const Search& search, size_t first, size_t end,
                                               size_t count) const {
  // Cutting a window out takes about a hundred times as long as scanning it.
  constexpr double leastRatio = 1.0 / 12;
  const Random stream = Random(seed_, Draw::windows)[search.stageCount()][first];
  WindowSet taken(window_);
  size_t drawn = 0;
  size_t passed = 0;
  for (size_t batch = 4096; taken.size() < count;) {
    throwIfStopped(search.stop);
    const WindowSet accepted = search.judge.accepted(drawNegatives(first, end, batch, stream[drawn]));
    for (size_t i = 0; i < accepted.size() && taken.size() < count; ++i) taken.append(accepted[i]);
    drawn += batch;
    passed += accepted.size();
    // The detector needs a stage to run. Without one, only flat windows fail.
    if (shareOf(passed, drawn) < leastRatio && search.stageCount() > 0) return std::nullopt;
    if (drawn > 1000 * (passed + 256)) break;
    constexpr size_t largestBatchBytes = 64 << 20;
    batch = std::min((count - taken.size()) * drawn / (passed + 1) * 9 / 8 + 256,
                     largestBatchBytes / window_.area());
  }
  return DenseNegatives{std::move(taken), shareOf(passed, drawn)};
}

DenseNegatives DenseMiner::scan(Search& search, size_t first, size_t end, size_t count) {
  if (!search.detector) search.detector = makeDetector_(search.cascade);
  const auto windowsUpTo = [&](size_t sheet) {
    return sheets_.windowsBefore(sheet) - sheets_.windowsBefore(first);
  };
  // A sheet's quota is its share of `spread` windows. If the quotas do not fill the stage, they are raised.
  for (uint64_t spread = windowsUpTo(endOfSpread(sheets_, first, end));;
       spread = divideUp<uint64_t>(spread, 4)) {
    const auto quotaOf = [&](size_t sheet) {
      return std::min<size_t>(count, divideUp<uint64_t>(count * sheets_.windowCount(sheet), spread));
    };
    WindowSet taken(window_);
    double accepted = 0;
    bool leftSome = false;
    size_t sheet = first;
    for (size_t provided = first; sheet < end && taken.size() < count; ++sheet) {
      if (sheet == provided) {
        const size_t threads = tbb::this_task_arena::max_concurrency();
        constexpr uint64_t windowsPerThread = 4'000'000;
        provided = endOfRun(sheets_, sheet, end, threads, threads * windowsPerThread);
        tbb::parallel_for(
            sheet, provided, [&](size_t i) { provide(search, i, quotaOf(i)); }, tbb::simple_partitioner());
        const uint64_t scanned = windowsUpTo(provided);
        const double expected = static_cast<double>(windowsUpTo(sheet)) * shareOf(count, taken.size() + 1);
        if (search.onProgress)
          search.onProgress(
              {scanned, std::clamp(static_cast<uint64_t>(expected), scanned, windowsUpTo(end))});
      }
      const Survivors& survivors = survivors_[sheet];
      const size_t quota = quotaOf(sheet);
      const size_t found = survivors.ranks.size();
      for (size_t i = 0; i < std::min(quota, found) && taken.size() < count; ++i)
        taken.append(survivors.windows[i]);
      leftSome |= found > quota;
      // Ranks are uniformly random, so the first rank past the quota gives an estimate of the sheet's hits.
      accepted += found > quota ? static_cast<double>(quota) * 0x1p32 / (survivors.ranks[quota] + 1.0)
                                : static_cast<double>(found);
    }
    if (taken.size() == count || !leftSome)
      return {std::move(taken), std::min(1.0, accepted / static_cast<double>(windowsUpTo(sheet)))};
  }
}

void DenseMiner::provide(const Search& search, size_t sheet, size_t quota) {
  throwIfStopped(search.stop);
  Survivors& survivors = survivors_[sheet];
  if (survivors.stagesPassed < search.stageCount()) {
    Survivors kept{WindowSet(window_), {}, survivors.complete, search.stageCount()};
    const std::vector<uint8_t> verdicts = search.judge.verdicts(survivors.windows, survivors.stagesPassed);
    for (size_t i = 0; i < verdicts.size(); ++i) {
      if (verdicts[i] == 0) continue;
      kept.windows.append(survivors.windows[i]);
      kept.ranks.push_back(survivors.ranks[i]);
    }
    survivors = std::move(kept);
  }
  // Cache enough windows for a few stages, unless scanning again is quicker than cutting them out.
  const size_t reserve = scansQuickly_ ? 3 : 8;
  if (!survivors.complete && survivors.ranks.size() <= quota)
    survivors = detect(search, sheet, reserve * quota);
}

DenseMiner::Survivors DenseMiner::detect(const Search& search, size_t sheet, size_t most) const {
  const Image image = sheets_.render(sheet);
  const DetectionPlan plan = detectionPlan(image.view.size, window_, {});
  const Random order = Random(seed_, Draw::ranks)[sheet];
  std::vector<std::pair<uint32_t, size_t>> ranked;
  for (const WindowHit& hit : search.detector->detect(image.view, plan, Detail::hits).hits) {
    const size_t number = plan.levels[hit.level].numberOf(hit.column, hit.row);
    ranked.emplace_back(static_cast<uint32_t>(order.at(number)), number);
  }
  // A heap, since a crowded sheet has many hits and many boxes, and only the first few hits are needed.
  std::ranges::make_heap(ranked, std::greater());
  Survivors survivors{WindowSet(window_), {}, false, search.stageCount()};
  std::vector<uint8_t> pixels(window_.area());
  for (; !ranked.empty() && survivors.ranks.size() < most; ranked.pop_back()) {
    std::ranges::pop_heap(ranked, std::greater());
    const auto [rank, number] = ranked.back();
    if (!sheets_.isBackground(sheet, plan.boxOf(number))) continue;
    survivors.ranks.push_back(rank);
    plan.cutWindow(image.view, number, window_, pixels.data());
    survivors.windows.append(pixels.data());
  }
  survivors.complete = ranked.empty();
  return survivors;
}

}  // namespace cascade
