#pragma once

#include "system/system_root.h"

namespace catscan {

/// Throws if the file is not a system index, is cut short, or is from a newer catscan.
std::unique_ptr<SystemRoot> openIndex(FileContents contents, const std::string& path);

} // namespace catscan
