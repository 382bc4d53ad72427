#pragma once

#include <catscan/check.h>

namespace catscan {

/// Findings that a team has accepted.
class Baseline {
public:
    struct Entry {
        std::string rule;
        Severity severity = Severity::Error;
        std::string className;
        std::string method; ///< With its sign.
        std::string subject;
        std::vector<std::string> methods;
        std::vector<Provider> providers; ///< The winner first; none if the finding has no winner.
        std::vector<std::string> archs;  ///< Empty for all, and likewise the processes.
        std::vector<std::string> processes;
        std::string reason;

        /// The methods that it is about, or one empty string if it is about none.
        [[nodiscard]] std::span<const std::string> methodsCovered() const {
            return methods.empty() ? std::span(&method, 1) : methods;
        }

        [[nodiscard]] std::string description() const;
    };

    struct Outcome {
        std::size_t accepted = 0;
        /// Of those, how many have rivals that nothing tells apart, so that a flip would go unseen.
        std::size_t unverified = 0;
        /// Entries that were looked for and match no finding.
        std::vector<const Entry*> stale;
    };

    /// Throws if the file is unreadable, damaged, or from a newer catscan.
    static Baseline read(const std::string& path);

    /// Accepts every finding. Reasons are kept from `previous`, and so are its entries that `options` left unchecked.
    static Baseline accepting(const CheckResult& result, const CheckOptions& options, const Baseline& previous);

    /// Removes the accepted findings. One whose winner has changed stays, and says so.
    Outcome apply(CheckResult& result, const CheckOptions& options) const;

    /// The file's contents: sorted, and free of addresses and paths.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

private:
    std::vector<Entry> entries_;
    std::vector<std::shared_ptr<const void>> owners_; ///< Of the providers' strings.
};

} // namespace catscan
