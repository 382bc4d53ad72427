#include "cli/linked_from.h"

#include "support/format.h"

namespace catscan {

std::vector<ImagePtr> openLinkedLibraries(Job& job, const std::vector<const Process*>& product) {
    std::vector<ImagePtr> all;
    std::string platform = job.arguments.options.platform == "all" ? "" : job.arguments.options.platform;
    if (platform.empty() && !product.empty() && product.front()->target().platform != Platform::Unknown)
        platform = product.front()->target().platformName();
    for (const std::string& path : job.arguments.linkedFrom) {
        const std::vector<ImagePtr>& members = job.open({path}, {.arch = "all", .platform = platform}).images();
        if (std::ranges::any_of(members,
                                [](const ImagePtr& member) { return member->info().kind != ImageKind::Object; }))
            throw Error(path, "is not a static library, which --linked-from takes");
        for (const Process* process : product) {
            const auto suits = [&](const ImagePtr& member) {
                return isSameFamily(member->info().arch, process->arch());
            };
            if (!members.empty() && std::ranges::none_of(members, suits))
                job.add({.file = path,
                         .cause = fmt::format("has no {} slice to compare with {}", process->arch(), process->name())});
        }
        all.insert(all.end(), members.begin(), members.end());
    }
    return all;
}

} // namespace catscan
