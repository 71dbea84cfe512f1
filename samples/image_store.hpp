#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <vector>

#include "features/resize.hpp"
#include "samples/fingerprint.hpp"
#include "samples/image_list.hpp"

namespace cascade {

/// Decoded pixels, kept alive by whoever holds a copy of this.
struct Image {
  std::shared_ptr<const void> owner;
  ImageView view;
};

/// The readable images of a list, in grey. They stay decoded as far as the budget allows, and the rest are
/// decoded again when asked for.
class ImageStore {
 public:
  /// Decodes every entry, on all threads. Warns of those that are unreadable, which it drops, and of those
  /// smaller than `window`, which keep their place. Throws when none is of use.
  ImageStore(const ImageList& list, Size window, size_t budgetBytes, const std::stop_token& stop = {});

  /// Safe to call from several threads.
  Image load(size_t index) const;

  std::vector<Size> sizes() const;
  Fingerprint fingerprint() const;
  size_t cachedBytes() const;

 private:
  struct Entry {
    std::filesystem::path file;
    Size size;
    uint64_t hash = 0;
    Image cached;
  };

  std::vector<Entry> entries_;
};

}  // namespace cascade
