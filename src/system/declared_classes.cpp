#include "system/declared_classes.h"

#include "image/named_image.h"
#include "system/os_table.h"

namespace catscan {

DeclaredClasses::DeclaredClasses(const OSRelease& os)
    : table_(os.platform), release_(os.platform == Platform::MacOS ? os.version : asOnIOS(os.platform, os.version)) {
    // "iOS 16" stands for its point releases too.
    constexpr std::uint32_t kMinorAndPatch = 0xFFFF;
    if ((os.version.packed & kMinorAndPatch) == 0)
        release_.packed |= kMinorAndPatch;
}

const DeclaredClasses::Declared* DeclaredClasses::find(std::string_view name) const {
    const std::scoped_lock lock(mutex_);
    if (const auto known = classes_.find(name); known != classes_.end())
        return &known->second;
    const auto api = table_.findClass(name);
    if (!api || api->since > release_)
        return nullptr;
    ImagePtr& framework = frameworks_[api->framework];
    if (!framework)
        framework = std::make_shared<NamedImage>(ImageInfo{.name = std::string(api->framework), .isSystem = true});
    Declared& cls = classes_[api->name];
    cls.className = api->name;
    cls.api = *api;
    cls.framework = framework.get();
    return &cls;
}

std::optional<Method> DeclaredClasses::findMethod(const Declared& cls, Side side, std::string_view selector) const {
    const auto since = table_.findMethod(cls.api, side, selector);
    if (!since || *since > release_)
        return std::nullopt;
    return Method{.selector = selector, .origin = Origin::Declaration, .confirmed = true, .since = *since};
}

} // namespace catscan
