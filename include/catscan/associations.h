#pragma once

#include <catscan/image.h>

namespace catscan {

enum class AssociationPolicy : std::uint8_t { Unknown, Assign, RetainNonatomic, CopyNonatomic, Retain, Copy };

/// "RETAIN_NONATOMIC", or "unknown".
std::string_view nameOf(AssociationPolicy policy);

/// A call to `objc_setAssociatedObject`, or to a wrapper of it.
struct AssociationCall {
    std::uint64_t address = 0;
    AssociationPolicy policy = AssociationPolicy::Unknown;
};

/// The policy that all of these calls pass, Unknown if they disagree, and nothing if there are none.
std::optional<AssociationPolicy> commonPolicy(std::span<const AssociationCall> calls);

/// Recovers the policies that methods pass to `objc_setAssociatedObject`. Safe to use from several threads.
class Associations {
public:
    /// A wrapper may be in any of these, which must outlive this object.
    explicit Associations(std::vector<const Image*> images);
    ~Associations();

    /// Whether any of the images calls it.
    [[nodiscard]] bool areUsed() const;
    /// The method's calls, direct or through functions. Code that cannot be decoded gives one call with no address and
    /// no policy.
    [[nodiscard]] std::vector<AssociationCall> callsIn(const Image& image, const Method& method) const;
    /// What a setter stores its argument with, through other methods too.
    [[nodiscard]] AssociationPolicy policyOf(const Image& image, const Method& setter) const;

private:
    struct Finder;
    std::unique_ptr<Finder> finder_;
};

} // namespace catscan
