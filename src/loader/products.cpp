#include "input/bundle.h"

#include <catscan/inputs.h>

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace catscan {
namespace {

namespace fs = std::filesystem;

bool isIpa(const fs::path& path) {
    return llvm::StringRef(path.native()).ends_with_insensitive(".ipa") && !path.filename().native().starts_with("._");
}

/// One whose .ipa files a scan would open.
bool isPlainFolder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored) &&
           !hasContainerExtension(fs::canonical(path, ignored).filename().native()) &&
           !fs::exists(path / "Info.plist", ignored);
}

void addIpasIn(const fs::path& folder, std::vector<std::string>& ipas) {
    std::error_code error; // The scan of the folder reports what cannot be listed.
    std::vector<fs::path> entries;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
        entries.push_back(entry->path());
    std::ranges::sort(entries);
    for (const fs::path& entry : entries) {
        const fs::file_status status = fs::symlink_status(entry, error);
        if (fs::is_regular_file(status) && isIpa(entry))
            ipas.push_back(entry);
        else if (fs::is_directory(status) && isPlainFolder(entry))
            addIpasIn(entry, ipas);
    }
}

} // namespace

std::vector<Product> separateProducts(const std::vector<std::string>& paths, const Options& options) {
    std::vector<std::string> ipas;
    std::vector<std::string> folders;
    for (const std::string& path : paths) {
        if (isPlainFolder(path))
            addIpasIn(folders.emplace_back(path), ipas);
        else if (isIpa(path))
            ipas.push_back(path);
        else
            return {{paths, options}}; // A library that is named may be one that an app links.
    }
    // Whether one of these files is used shows only once all the inputs are read.
    if (ipas.size() < 2 || !options.dsyms.empty() || !options.linkMaps.empty() || !options.dlopen.empty())
        return {{paths, options}};

    std::vector<Product> products;
    std::set<fs::path> seen;
    for (const std::string& ipa : ipas)
        if (std::error_code ignored; seen.insert(fs::weakly_canonical(ipa, ignored)).second)
            products.push_back({{ipa}, options});
    if (!folders.empty())
        products.emplace_back(Product{folders, options}).options.skipsIpasInFolders = true;
    return products;
}

} // namespace catscan
