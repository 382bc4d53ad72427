#pragma once

#include "cli/job.h"

namespace catscan {

/// The members of the `--linked-from` libraries. They must have every architecture of the product, or a dropped
/// category could go unseen.
std::vector<ImagePtr> openLinkedLibraries(Job& job, const std::vector<const Process*>& product);

} // namespace catscan
