#pragma once

#include <catscan/process.h>

#include <functional>

namespace catscan {

struct Options {
    std::string arch;     ///< lipo's name, or "all". By default one slice of each file, arm64 first.
    std::string os;       ///< "ios18". By default the newest release that can run the slice.
    std::string platform; ///< Which library of an xcframework: "ios-simulator", or "all". By default a device's.
    std::string system;   ///< A system root, a dyld shared cache, an index of either, or "host".
    std::vector<std::string> dlopen; ///< Images opened after launch, in order.
    std::vector<std::string> searchPaths;
    std::vector<std::string> dsyms;
    std::vector<std::string> linkMaps;
    /// Replays the embedded libraries that nothing links, and the delayed ones, as if they were opened after launch.
    bool opensEmbedded = false;
    /// Makes it unreadable, as the gates do, for an app to lack a library that it needs from its own bundle.
    bool requiresEmbedded = false;
    /// Globs for the libraries that the environment supplies, which an app may lack all the same.
    std::vector<std::string> provided;
    /// Passes over the .ipa files in folders, which separateProducts() has listed.
    bool skipsIpasInFolders = false;
    /// Told what is being read. It may be called from several threads.
    std::function<void(std::string_view)> progress;
};

/// The files, bundles, zips and folders that are to be analysed together. Not thread-safe.
class Inputs {
public:
    /// Throws Error for bad options. An input that cannot be read is not thrown, but listed by problems().
    explicit Inputs(const std::vector<std::string>& paths, Options options = {});
    ~Inputs();
    Inputs(Inputs&&) noexcept;
    Inputs& operator=(Inputs&&) noexcept;

    [[nodiscard]] const Options& options() const;
    /// The images given or contained. Links are not followed.
    const std::vector<std::shared_ptr<const Image>>& images();
    /// One for each executable and architecture, and a prediction for libraries that none of them loads.
    const std::vector<std::shared_ptr<const Process>>& processes();

    /// Everything that has gone wrong so far. Lists are decoded on demand, so ask after using the results.
    [[nodiscard]] std::vector<Problem> problems() const;
    /// The files on disk whose code was opened.
    [[nodiscard]] std::vector<std::string> openedFiles() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

struct Product {
    std::vector<std::string> paths;
    Options options;
};

/// Splits inputs into parts that have nothing to do with each other, so that each can be analysed and released on its
/// own. Each .ipa is one, wherever there are several.
std::vector<Product> separateProducts(const std::vector<std::string>& paths, const Options& options);

/// Whether any of these means that the results are not whole.
bool hasUnreadable(const std::vector<Problem>& problems);

} // namespace catscan
