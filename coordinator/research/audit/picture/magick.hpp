#pragma once

#include "coordinator/research/audit/picture/picture.hpp"

// Pictures' files, through ImageMagick's `convert`.
namespace counterchain::audit {

Pages read_with_magick(const std::string& name, std::string_view format, Bytes file);

// As a PNG, a TIFF or a BMP, which may have changed the samples. Empty if it surely would.
Bytes write_with_magick(const Pages& pages, std::string_view format);

}  // namespace counterchain::audit
