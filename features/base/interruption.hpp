#pragma once

#include <stop_token>

#include "features/base/diagnostics.hpp"

namespace cascade {

class Interrupted : public Failure {
 public:
  Interrupted() : Failure("interrupted") {}
  Kind kind() const override { return Kind::interrupted; }
};

inline void throwIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Interrupted();
}

}  // namespace cascade
