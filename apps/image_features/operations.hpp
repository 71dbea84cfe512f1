#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

#include "apps/common/command_line.hpp"
#include "features/base/basic_features.hpp"

namespace cascade {

/// One of image-features' commands.
class Operation {
 public:
  /// Serves one thread.
  using Worker = std::function<cv::Mat(const cv::Mat& image)>;

  virtual ~Operation() = default;

  virtual Fields fields() = 0;
  /// After parsing: reads what the options name.
  virtual void prepare(const Command& command) = 0;
  virtual Worker makeWorker(const BasicDevice& device) const = 0;
  virtual bool givesImages() const { return false; }
  /// False where reading and writing the files takes longer than the work on the CPU.
  virtual bool gainsFromGpu() const { return false; }
};

/// Null unless `name` is hog, surf or filter.
std::unique_ptr<Operation> operationNamed(std::string_view name);

/// `text` is numbers such as "1 0 -1; 2 0 -2; 1 0 -1", or names a file with a row on each line. A number may
/// be a fraction, such as 1/9.
cv::Mat parseKernel(const std::string& flag, const std::string& text);

}  // namespace cascade
