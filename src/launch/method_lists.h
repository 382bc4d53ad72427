// Code goes through class_copyMethodList to find a class's own method by name. The real list would take thousands of
// steps each time, and for Apple's classes it is not known. So the machine's list names only the methods whose
// selectors the caller has at hand, and ends in an Unlisted value that stands for all the others.
#pragma once

#include "launch/invocation.h"

namespace catscan {

/// class_copyMethodList
bool copyMethodList(const Invocation& call);

/// Whether one is Unlisted, and the other a selector or its text, which it therefore cannot be.
bool areListedApart(const Program& program, Value a, Value b);

} // namespace catscan
