#pragma once

#include "report/finding_groups.h"
#include "report/text.h"

namespace catscan {

/// "warning: what is wrong [rule]", with no end of line.
void writeSummary(Text& text, const FindingGroup& group);

} // namespace catscan
