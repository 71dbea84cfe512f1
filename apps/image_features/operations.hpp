#pragma once

#include "apps/common/option_table.hpp"
#include "features/base/basic_features.hpp"

namespace cascade {

/// One of image-features' commands.
class Operation {
 public:
  /// Serves one thread.
  using Worker = std::function<cv::Mat(const cv::Mat& image)>;

  virtual ~Operation() = default;

  virtual void declare(OptionTable& table) = 0;
  /// After parsing: reads what the options name, and returns those files.
  virtual std::vector<std::filesystem::path> prepare(const ParsedWords& words) = 0;
  virtual Worker makeWorker(const BasicDevice& device) const = 0;
  virtual bool givesImages() const { return false; }
  /// False where reading and writing the files takes longer than the work on the CPU.
  virtual bool gainsFromGpu() const { return false; }
};

/// Null unless `name` is hog, surf or filter.
std::unique_ptr<Operation> operationNamed(std::string_view name);

}  // namespace cascade
