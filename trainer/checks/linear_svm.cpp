#include "trainer/checks/hog_training.hpp"

#include <linear.h>

namespace cascade {

std::vector<float> fitLinearSvm(const cv::Mat& positives, const cv::Mat& negatives, double cost) {
  const int length = positives.cols;
  // liblinear penalises the bias as it does a weight. A large constant feature makes that negligible.
  constexpr double biasFeature = 10;
  std::vector<feature_node> nodes;
  nodes.reserve(static_cast<size_t>(positives.rows + negatives.rows) * (length + 2));
  std::vector<feature_node*> samples;
  std::vector<double> labels;
  for (const cv::Mat* rows : {&positives, &negatives}) {
    for (int row = 0; row < rows->rows; ++row) {
      samples.push_back(nodes.data() + nodes.size());
      labels.push_back(rows == &positives ? 1 : -1);
      const auto* values = rows->ptr<float>(row);
      for (int i = 0; i < length; ++i) {
        if (values[i] != 0) nodes.push_back({i + 1, values[i]});
      }
      nodes.insert(nodes.end(), {{length + 1, biasFeature}, {-1, 0}});
    }
  }
  const ::problem task{static_cast<int>(samples.size()), length + 1, labels.data(), samples.data(),
                       biasFeature};
  ::parameter settings{};
  settings.solver_type = L2R_L2LOSS_SVC;  // the dual solvers draw from the C library's one random stream
  settings.eps = 1e-3;
  settings.C = cost;
  set_print_string_function([](const char*) {});
  const auto destroy = [](::model* solved) { free_and_destroy_model(&solved); };
  const std::unique_ptr<::model, decltype(destroy)> solved(::train(&task, &settings));

  // The first label that it met is number 0.
  std::vector<float> weights(length + 1, static_cast<float>(get_decfun_bias(solved.get(), 0)));
  for (int i = 0; i < length; ++i) weights[i] = static_cast<float>(get_decfun_coef(solved.get(), i + 1, 0));
  return weights;
}

}  // namespace cascade
