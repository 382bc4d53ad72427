#pragma once

#include "image/binary_image.h"

namespace catscan {

/// The libraries of one OS release, from a folder or from its index.
class SystemRoot {
public:
    virtual ~SystemRoot() = default;

    /// The image at an absolute path that a process of this architecture can load, or null. Not thread-safe.
    virtual ImagePtr find(const std::string& path, std::string_view arch) = 0;
    /// Those that were found so far.
    [[nodiscard]] virtual std::vector<const Image*> images() const = 0;
};

/// Throws if `path` is neither a folder nor a readable index.
std::unique_ptr<SystemRoot> openSystemRoot(const std::string& path, const std::shared_ptr<ProblemLog>& log);

} // namespace catscan
