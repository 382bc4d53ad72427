#include "check/hooked_methods.h"
#include "check/rule.h"
#include "support/format.h"

namespace catscan {
namespace {

/// What tells one SDK from another: the static library where that is known, and otherwise the image. An executable's
/// loose object files may each be a vendor's source, but a library's are all its own.
std::pair<std::string, std::string> sdkOf(const Swizzle& swizzle) {
    const ImageInfo& image = swizzle.by.image->info();
    const std::string object = swizzle.by.source().object;
    const bool isApart = object.ends_with(')') || image.kind == ImageKind::Executable;
    return {std::string(libraryName(image.path)), std::string(isApart ? libraryName(object) : "")};
}

void find(const Process& process, Findings& findings) {
    for (const std::vector<const Hook*>& hooks : hookedMethodsOf(process)) {
        if (hooks.size() < 2 || (hooks.size() == 2 && undoes(*hooks[1], *hooks[0])))
            continue;
        std::set<std::pair<std::string, std::string>> sdks;
        std::vector<const Swizzle*> swizzles;
        for (const Hook* hook : hooks) {
            sdks.insert(sdkOf(hook->swizzle));
            swizzles.push_back(&hook->swizzle);
        }
        if (sdks.size() < 2)
            continue;
        Finding finding =
            swizzleFinding(Severity::Note, process, swizzles,
                           fmt::format("{} is hooked by {} SDKs", swizzles.front()->target(), sdks.size()));
        for (std::size_t index = 0; index < hooks.size(); ++index)
            if (process.launch().callsOn(*hooks[index]) == false) {
                finding.severity = Severity::Warning;
                finding.parties[index].reason += ", which never calls the implementation that it replaces";
            }
        findings.push_back(std::move(finding));
    }
}

} // namespace

RuleDefinition swizzleConflictRule() {
    return {.rule = {"swizzle-conflict", true, "Two SDKs hook one method.",
                     "Each hook must call the implementation that it replaced. If one does not, turn off that SDK's "
                     "swizzling or install it first."},
            .checkProcess = find,
            .isAboutHooks = true};
}

} // namespace catscan
