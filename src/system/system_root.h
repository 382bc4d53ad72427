#pragma once

#include "image/binary_image.h"

namespace catscan {

/// The libraries of one OS release: from a folder, a shared cache, or an index of either.
class SystemRoot {
public:
    virtual ~SystemRoot() = default;

    /// The image at an absolute path that a process of this architecture and target can load, or null.
    /// Not thread-safe.
    virtual ImagePtr find(const std::string& path, std::string_view arch, const Target& target) = 0;
    /// Those that were found so far.
    [[nodiscard]] virtual std::vector<const Image*> images() const = 0;
};

/// Takes what `--system` does. Throws if `path` is not a folder, a readable cache or a readable index.
std::unique_ptr<SystemRoot> openSystemRoot(const std::string& path, const std::shared_ptr<ProblemLog>& log);

} // namespace catscan
