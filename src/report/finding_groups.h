#pragma once

#include <catscan/check.h>

namespace catscan {

/// The findings that have one cause, as people read them.
struct FindingGroup {
    std::vector<const Finding*> findings; ///< The worst first.
    Severity severity = Severity::Note;
    std::string summary;
    std::string label; ///< The rule, or the rules.
    struct Line {
        std::string text;
        std::string aside; ///< Shown more faintly.
    };
    std::vector<Line> details;
    std::string advice;
};

/// The worst first, with what involves the app's own code ahead of the rest. Without `byCause`, each finding is alone.
std::vector<FindingGroup> groupFindings(std::span<const Finding> findings, bool byCause);

/// "1 error, 2 warnings", or "No findings".
std::string tally(std::span<const Finding> findings);

} // namespace catscan
