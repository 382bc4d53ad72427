// Decides which processes the inputs stand for, in three steps:
//
// 1. Each executable starts a process, in each architecture that was asked for.
// 2. The libraries that were named together or by their folder, and that no executable loads, are linked into one
// imagined app.
// 3. Each other library that nothing loads is linked into an imagined app of its own.
//
// What a bundle embeds and no process has is then listed as never loaded.
#include "loader/catalog.h"
#include "support/budget.h"
#include "support/format.h"
#include "support/limits.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/BinaryFormat/MachO.h>

#include <algorithm>

namespace catscan {
namespace {

class Planner {
public:
    explicit Planner(Catalog& catalog) : catalog_(catalog), sources_(catalog.sources()) {
        for (const FoundFile& found : catalog.files())
            if (isSharedCache(found))
                sources_.log.add(found.named ? Problem::Kind::Unreadable : Problem::Kind::Warning, found.file->path(),
                                 "is a dyld shared cache, which is not a program; give it with --system, or to "
                                 "`classes`, `categories` or `protocols`");
            else if (found.isEmbedded())
                embedded_[found.outermost].push_back(&found);
    }

    std::vector<ImageGraph> run() {
        indexInstallNames();
        addExecutables();
        addNamedLibraries();
        addLooseLibraries();

        std::vector<ImageGraph> graphs;
        std::multimap<const FoundFile*, const Plan*> inInputOrder;
        for (const Plan& plan : plans_)
            if (plan.builder)
                inInputOrder.emplace(plan.root, &plan);
        graphs.reserve(inInputOrder.size());
        for (const Plan* plan : inInputOrder | std::views::values) {
            graphs.push_back(finish(*plan));
        }
        return graphs;
    }

private:
    struct Plan {
        const FoundFile* root;
        std::vector<const FoundFile*> members;
        std::string arch;
        std::unique_ptr<GraphBuilder> builder;
    };

    const std::vector<const FoundFile*>& embeddedIn(const Node* bundle) { return embedded_[bundle]; }

    bool isSharedCache(const FoundFile& found) {
        const std::vector<SliceBytes>& slices = sources_.store.slices(*found.file, found.required);
        return !slices.empty() && slices.front().isSharedCache;
    }

    bool isExecutable(const FoundFile& found) {
        const auto slices = catalog_.chosenSlices(found);
        return !slices.empty() && slices.front()->fileType == llvm::MachO::MH_EXECUTE;
    }

    /// Whether some process has it: one of this architecture, if every architecture is being replayed.
    [[nodiscard]] bool isLoaded(const FoundFile& found, std::string_view arch, const Plan* except = nullptr) const {
        const auto [first, last] = plansWith_.equal_range(found.file);
        return std::any_of(first, last, [&](const auto& entry) {
            const Plan& plan = plans_[entry.second];
            return &plan != except && plan.builder &&
                   (arch.empty() || plan.arch == arch || catalog_.options().arch.empty());
        });
    }

    void indexInstallNames() {
        for (const FoundFile& found : catalog_.files())
            for (const SliceBytes* slice : catalog_.chosenSlices(found) | std::views::take(1))
                if (slice->fileType == llvm::MachO::MH_DYLIB)
                    for (const ImagePtr& image : sources_.store.images(*found.file, *slice))
                        sources_.byInstallName.emplace(image->info().installName, &found);
    }

    /// Each process is replayed on its own, so many small executables would multiply a large library.
    void chargeForRepeats(const GraphBuilder& builder) {
        std::size_t records = 0;
        for (const ImageGraph::Node& node : builder.graph().nodes)
            for (const ImagePtr& image : node.images)
                if (!planned_.insert(image.get()).second) // The system's classes are read only when they are needed.
                    records += (node.isSystem ? 0 : image->classCount()) + image->categories().size() +
                               image->info().libraries.size();
        repeatedRecords_.charge(records == 0 ? 0 : records + builder.pathsTried());
    }

    template <typename Start>
    void addPlan(std::vector<const FoundFile*> members, const std::string& arch, bool takesDlopen, Start start) {
        const FoundFile* root = members.front();
        try {
            repeatedRecords_.requireSomeLeft();
            auto builder = std::make_unique<GraphBuilder>(sources_, arch);
            start(*builder);
            for (const FoundFile* found : embeddedIn(root->outermost))
                if (found->hostApp != nullptr && found->hostApp == root->bundle)
                    builder->dlopen(*found);
            if (takesDlopen)
                for (const FoundFile& found : catalog_.opened())
                    builder->dlopen(found);
            chargeForRepeats(*builder);
            for (const Node* file : builder->files())
                plansWith_.emplace(file, plans_.size());
            plans_.push_back({root, std::move(members), arch, std::move(builder)});
        } catch (const Error& error) {
            sources_.log.add(error, root->file->path(), arch);
        }
    }

    void addExecutables() {
        for (const FoundFile& found : catalog_.files())
            for (const SliceBytes* slice : catalog_.chosenSlices(found))
                if (slice->fileType == llvm::MachO::MH_EXECUTE)
                    for (const ImagePtr& image : sources_.store.images(*found.file, *slice))
                        addPlan({&found}, slice->arch, !found.isEmbedded(),
                                [&](GraphBuilder& builder) { builder.startExecutable(found, image); });
    }

    void addPrediction(const std::vector<const FoundFile*>& members, const std::string& arch) {
        const bool anyReadable = std::ranges::any_of(members, [&](const FoundFile* found) {
            const SliceBytes* slice = sources_.store.sliceFor(*found->file, arch);
            return slice != nullptr && !sources_.store.images(*found->file, *slice).empty();
        });
        const bool noExecutable = plans_.empty() || !isExecutable(*plans_.front().root); // Executables come first.
        if (anyReadable)
            addPlan(members, arch, noExecutable && !members.front()->isEmbedded(),
                    [&](GraphBuilder& builder) { builder.startPrediction(members); });
    }

    /// Libraries that are named together, or lie directly in a folder that is, are linked together. An xcframework's go
    /// with those of the same platform.
    void addNamedLibraries() {
        llvm::MapVector<llvm::StringRef, std::vector<const FoundFile*>> byPlatform;
        const auto firstWithPlatform =
            std::ranges::find_if(catalog_.files(), [](const FoundFile& found) { return !found.platform.empty(); });
        const bool takesAll = catalog_.options().platform == "all" && firstWithPlatform != catalog_.files().end();
        for (const FoundFile& found : catalog_.files())
            if ((found.named || found.isInNamedFolder) && !catalog_.chosenSlices(found).empty() &&
                !isExecutable(found) && !isSharedCache(found) && !isLoaded(found, {}))
                byPlatform[!takesAll ? llvm::StringRef()
                                     : (found.platform.empty() ? *firstWithPlatform : found).platform]
                    .push_back(&found);
        for (const auto& [platform, members] : byPlatform)
            linkTogether(members);
    }

    /// In each architecture that any has, or the one that most have.
    void linkTogether(const std::vector<const FoundFile*>& members) {
        std::map<std::pair<std::size_t, std::string>, std::vector<const FoundFile*>> byArch;
        for (const FoundFile* found : members)
            for (const SliceBytes& slice : sources_.store.slices(*found->file, true))
                byArch[{archRank(slice.arch), slice.arch}].push_back(found);
        const std::string& wanted = catalog_.options().arch;
        const auto commonest =
            std::ranges::max_element(byArch, {}, [](const auto& entry) { return entry.second.size(); });
        for (const auto& [arch, having] : byArch) {
            if (wanted.empty() ? arch != commonest->first : wanted != "all" && wanted != arch.second)
                continue;
            addPrediction(members, arch.second);
            for (const FoundFile* member : members)
                if (member->named && sources_.store.sliceFor(*member->file, arch.second) == nullptr)
                    sources_.log.add(wanted.empty() ? Problem::Kind::Unreadable : Problem::Kind::Warning,
                                     member->file->path(),
                                     fmt::format("has no {} slice, so it is left out of that link", arch.second));
        }
    }

    /// In a plain folder, each library that nothing else loads is a process of its own.
    void addLooseLibraries() {
        const std::size_t first = plans_.size();
        for (const FoundFile& found : catalog_.files())
            if (!found.named && !isExecutable(found) && !isSharedCache(found) &&
                (!found.isEmbedded() || !hasReadableHost(found)))
                for (const SliceBytes* slice : catalog_.chosenSlices(found))
                    if (!isLoaded(found, slice->arch))
                        addPrediction({&found}, slice->arch);
        for (std::size_t index = first; index < plans_.size(); ++index)
            if (isLoaded(*plans_[index].root, plans_[index].arch, &plans_[index]))
                plans_[index].builder.reset();
    }

    /// What is embedded in a bundle whose own executable is damaged must still be analysed.
    bool hasReadableHost(const FoundFile& embedded) {
        const auto host = std::ranges::find(catalog_.files(), embedded.outermost, &FoundFile::bundle);
        return host != catalog_.files().end() &&
               std::ranges::any_of(catalog_.chosenSlices(*host), [&](const SliceBytes* slice) {
                   return !sources_.store.images(*host->file, *slice).empty();
               });
    }

    /// What a plan's bundles embed and no process has.
    std::vector<std::pair<const FoundFile*, ImagePtr>> neverLoadedBy(const Plan& plan) {
        std::vector<std::pair<const FoundFile*, ImagePtr>> found;
        for (const FoundFile* host : plan.members)
            for (const FoundFile* file : embeddedIn(host->bundle)) {
                if (catalog_.chosenSlices(*file).empty() || isExecutable(*file) || isLoaded(*file, plan.arch))
                    continue;
                const SliceBytes* slice = sources_.store.sliceFor(*file->file, plan.arch);
                if (slice == nullptr)
                    continue;
                // A mergeable library leaves a stub behind, and Swift's libraries are carried for older systems.
                for (const ImagePtr& image : sources_.store.images(*file->file, *slice))
                    if (image->info().hasCode && !plan.builder->supplies(image->info().installName) &&
                        !image->info().name.starts_with("libswift"))
                        found.emplace_back(file, image);
            }
        return found;
    }

    ImageGraph finish(const Plan& plan) {
        const auto neverLoaded = neverLoadedBy(plan);
        const bool opens = catalog_.options().opensEmbedded;
        if (opens)
            sources_.log.attempt([&] {
                plan.builder->openDelayed();
                for (const auto& [file, image] : neverLoaded)
                    if (image->info().kind != ImageKind::Object)
                        plan.builder->dlopen(*file);
            });
        ImageGraph graph = plan.builder->finish();
        std::ranges::copy(neverLoaded | std::views::values, std::back_inserter(graph.neverLoaded));
        graph.opensNeverLoaded = opens;
        return graph;
    }

    Catalog& catalog_;
    LibrarySources& sources_;
    std::vector<Plan> plans_; ///< One whose root another process turns out to load has no builder.
    std::multimap<const Node*, std::size_t> plansWith_;
    std::set<const Image*> planned_;
    Budget repeatedRecords_{limits::kRepeatedRecords, "is not replayed: what the processes share " +
                                                          limits::over(limits::kRepeatedRecords, "records") +
                                                          ". Give fewer at once"};
    std::map<const Node*, std::vector<const FoundFile*>> embedded_; ///< By outermost bundle.
};

} // namespace

std::vector<ImageGraph> planProcesses(Catalog& catalog) {
    return Planner(catalog).run();
}

} // namespace catscan
