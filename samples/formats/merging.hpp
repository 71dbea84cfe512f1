#pragma once

#include "samples/formats/description.hpp"

namespace cascade {

/// Leaves each picture with the descriptions of one file. Of several formats it takes the first that has
/// boxes for it, and prefers one that knows `classes`. Files of one format must agree, class by class.
void keepOneSourceEach(std::vector<Description>& descriptions, const FileTree& tree,
                       const std::vector<std::string>& classes);

}  // namespace cascade
