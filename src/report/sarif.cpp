// SARIF 2.1.0.
#include "report/report.h"
#include "support/format.h"
#include "support/parallel.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

namespace catscan {
namespace {

struct Result {
    std::string_view rule;
    std::string_view level;
    std::string message;
    std::string_view file;
    unsigned line = 0;
    std::string identity; ///< The same for the same result in any build.
    unsigned number = 0;
};

/// GitHub takes no more.
constexpr std::size_t kMostResults = 25'000;

/// Code scanning resolves paths from the repository's root. Outside a repository, the working folder stands for that.
std::string repositoryRoot() {
    std::error_code ignored;
    const std::filesystem::path working = std::filesystem::current_path(ignored);
    for (std::filesystem::path folder = working; folder.has_relative_path(); folder = folder.parent_path())
        if (std::filesystem::exists(folder / ".git", ignored))
            return folder / "";
    return working / "";
}

std::string absolute(std::string_view path) {
    std::error_code ignored;
    return std::filesystem::absolute(path, ignored).lexically_normal();
}

/// A path in the repository is relative to its root.
std::string uriOf(std::string_view file, std::string_view root) {
    const std::string whole = absolute(file);
    const std::string_view path = std::string_view(whole).substr(whole.starts_with(root) ? root.size() : 0);
    std::string uri = path.starts_with('/') ? "file://" : "";
    for (const char letter : path)
        if (llvm::isAlnum(letter) || llvm::StringRef("/-._~").contains(letter))
            uri += letter;
        else
            uri += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    return uri;
}

/// In a message, brackets would make a link and braces a placeholder.
std::string plainMessage(std::string_view text) {
    std::string plain;
    plain.reserve(text.size() + 8);
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '(' && at > 0 && text[at - 1] == ']')
            plain += ' ';
        plain += text[at];
        if (text[at] == '{' || text[at] == '}')
            plain += text[at];
    }
    return plain;
}

void writeSarif(const Report& report, std::span<const Rule> rules, std::size_t count,
                const std::function<Result(std::size_t)>& resultAt, std::span<const Problem> problems) {
    const std::string root = repositoryRoot();
    std::vector<Problem> notifications(problems.begin(), problems.end());
    if (count > kMostResults)
        notifications.push_back(
            {.kind = Problem::Kind::Warning,
             .cause = fmt::format("only the worst {} of {} results are here, since GitHub takes no more", kMostResults,
                                  count)});
    // Results with one identity are numbered, since GitHub would merge them.
    std::vector<Result> results = parallelCollect<Result>(
        std::min(count, kMostResults), 256, [&](std::size_t index, auto& all) { all.push_back(resultAt(index)); });
    std::map<std::string_view, unsigned> repeats;
    for (Result& result : results)
        result.number = ++repeats[result.identity];

    Json json(report.out);
    json.beginObject()
        .key("version")
        .string("2.1.0")
        .key("$schema")
        .string("https://json.schemastore.org/sarif-2.1.0.json")
        .key("runs")
        .beginArray()
        .beginObject();
    json.key("tool").beginObject().key("driver").beginObject().key("name").string("catscan").key("version").string(
        CATSCAN_VERSION);
    json.key("rules").array(rules, [&](const Rule& rule) {
        json.line().beginObject().key("id").string(rule.name);
        if (!rule.summary.empty()) {
            json.key("shortDescription").beginObject().key("text").string(rule.summary).endObject();
            json.key("help").beginObject().key("text").string(rule.advice).endObject();
        }
        json.endObject();
    });
    json.endObject().endObject().key("results").arrayOfLines(
        report.out, results.size(), [&](std::size_t index, Json& item) {
            const Result& result = results[index];
            item.beginObject().key("ruleId").string(result.rule).key("level").string(result.level);
            item.key("message").beginObject().key("text").string(plainMessage(result.message)).endObject();
            item.key("locations").beginArray().beginObject().key("physicalLocation").beginObject();
            item.key("artifactLocation").beginObject().key("uri").string(uriOf(result.file, root)).endObject();
            item.key("region")
                .beginObject()
                .key("startLine")
                .number(std::max(result.line, 1U))
                .endObject()
                .endObject()
                .endObject()
                .endArray();
            const std::string hash = fmt::format("{:016x}", llvm::xxh3_64bits(result.identity));
            item.key("partialFingerprints").beginObject().key("catscan/v1").string(hash);
            item.key("primaryLocationLineHash")
                .string(fmt::format("{}:{}", hash, result.number))
                .endObject()
                .endObject();
        });
    json.key("invocations")
        .beginArray()
        .beginObject()
        .key("executionSuccessful")
        .boolean(!hasUnreadable({problems.begin(), problems.end()}));
    json.key("toolExecutionNotifications").array(notifications, [&](const Problem& problem) {
        json.beginObject().key("level").string(problem.kind == Problem::Kind::Unreadable ? "error" : "warning");
        json.key("message").beginObject().key("text").string(plainMessage(problem.message())).endObject().endObject();
    });
    json.endObject().endArray().endObject().endArray().endObject().lineBeforeEnd();
}

} // namespace

void writeFindingsSarif(const Report& report, const CheckResult& result, std::span<const Problem> problems) {
    const std::string root = repositoryRoot();
    writeSarif(
        report, rules(), result.findings.size(),
        [&](std::size_t index) {
            const Finding& finding = result.findings[index];
            // A vendor's debug information names files on the vendor's machine.
            const auto own = std::ranges::find_if(finding.parties, [&](const Party& party) {
                return !party.source.file.empty() && absolute(party.source.file).starts_with(root);
            });
            const Source* source = own != finding.parties.end() ? &own->source : nullptr;
            return Result{finding.rule->name,
                          nameOf(finding.severity),
                          fmt::format("{}. {}", finding.message(), finding.rule->advice),
                          source != nullptr ? source->file : finding.parties.front().entry.image->info().path,
                          source != nullptr ? source->line : 0,
                          fmt::format("{}\n{}\n{}{}\n{}", finding.rule->name, finding.className, signOf(finding.side),
                                      finding.selector, finding.subject)};
        },
        problems);
}

void writeDiffSarif(const Report& report, const Diff& diff, std::string_view newBuild,
                    std::span<const Problem> problems) {
    std::vector<Rule> kinds;
    for (std::size_t kind = 0; kind <= static_cast<std::size_t>(Change::kLastKind); ++kind)
        kinds.push_back({.name = nameOf(static_cast<Change::Kind>(kind))});
    std::vector<Problem> notifications(problems.begin(), problems.end());
    for (const std::string& unknown : diff.unknowns)
        notifications.push_back({.kind = Problem::Kind::Warning, .cause = unknown});
    writeSarif(
        report, kinds, diff.changes.size(),
        [&](std::size_t index) {
            const Change& change = diff.changes[index];
            return Result{nameOf(change.kind),
                          change.changesBehaviour ? "warning" : "note",
                          change.message,
                          newBuild,
                          0,
                          fmt::format("{}\n{}\n{}{}\n{}\n{}", nameOf(change.kind), change.className,
                                      signOf(change.side), change.selector, change.category, change.image)};
        },
        notifications);
}

} // namespace catscan
