#pragma once

#include "coordinator/research/audit/picture/picture_file.hpp"

// PBM, PGM, PPM and PAM. They alone declare a maximum, which ImageMagick would scale away.
namespace counterchain::audit {

PictureFile read_netpbm(const std::string& name, ByteView file);

// A page with alpha or inks is a PAM in any case.
Bytes write_netpbm(const PictureFile& picture, bool as_pam);

}  // namespace counterchain::audit
