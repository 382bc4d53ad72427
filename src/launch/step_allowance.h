#pragma once

#include "launch/program.h"
#include "support/limits.h"

namespace catscan {

/// The steps that the machine may still take for each image.
class StepAllowance {
public:
    explicit StepAllowance(const Program& program) {
        for (std::uint32_t image = 0; image < program.images().size(); ++image)
            left_.push_back(limits::kStepsInImage + limits::kStepsPerImageByte * program.code(image).fileSize());
    }

    [[nodiscard]] std::uint64_t forRunIn(std::uint32_t image, std::uint64_t most = limits::kStepsInOneRun) const {
        return std::min(left_[image], most);
    }
    void spend(std::uint32_t image, std::uint64_t steps) { left_[image] -= std::min(left_[image], steps); }

private:
    std::vector<std::uint64_t> left_;
};

} // namespace catscan
