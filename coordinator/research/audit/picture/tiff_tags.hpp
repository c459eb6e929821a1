#pragma once

#include <string>

#include "common/base/bytes.hpp"

namespace counterchain::audit {

// ImageMagick turns any TIFF into some picture, and says nothing of the samples that it drops or
// converts. This refuses such a file, and marks an extra sample as plain alpha, which is then read
// as it is stored. Damage is left for ImageMagick to find.
void vet_tiff(const std::string& name, MutableBytes file);

}  // namespace counterchain::audit
