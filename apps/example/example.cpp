// Blurs an image, describes it with HOG and looks for people in it, on the GPU if there is one.

#include <iostream>
#include <opencv2/core.hpp>
#include <train-cascade/image_features.hpp>
#include <train-cascade/train_cascade.hpp>

int main() try {
  cv::Mat1b image(160, 96);
  cv::randu(image, 0, 256);

  const cascade::Device device("auto");
  cascade::Filter blur(cv::Mat1f(3, 3, 1 / 9.F), {}, device);
  cascade::Hog hog({}, device);

  std::vector<cv::Mat> blurred;
  blur.applyAsync({image}, blurred, cascade::Memory::gpu);
  const cv::Mat descriptors = hog.compute(blurred).front();
  std::cout << descriptors.rows << " windows of " << descriptors.cols << " values, on "
            << device.description() << '\n';

  const cascade::Detector people(cascade::Model::load("hog:people"));
  std::cout << people.detect(image).size() << " people\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
