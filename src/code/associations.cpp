#include "code/associations.h"

#include "code/trace.h"

namespace catscan {
namespace {

constexpr std::string_view kSetAssociatedObject = "_objc_setAssociatedObject";
constexpr unsigned kUsualCalls = 16;

AssociationPolicy policyOf(const Value& argument) {
    switch (argument.kind == Value::Kind::Constant ? argument.number : ~std::uint64_t{0}) {
    case 0: return AssociationPolicy::Assign;
    case 1: return AssociationPolicy::RetainNonatomic;
    case 3: return AssociationPolicy::CopyNonatomic;
    case 01401: return AssociationPolicy::Retain;
    case 01403: return AssociationPolicy::Copy;
    default: return AssociationPolicy::Unknown;
    }
}

} // namespace

Associations::Associations(const CodeMap& code) : code_(code) {}

const CodeMap::ImportSites& Associations::sites() const {
    return sites_.get([&] { return code_.sitesOf(kSetAssociatedObject); });
}

std::vector<AssociationCall> Associations::callsIn(std::uint64_t function) const {
    if (!isImported())
        return {};
    const std::string_view code = code_.instructionSet() != nullptr ? code_.functionAt(function) : "";
    if (code.empty())
        return {AssociationCall()};
    // Any number of methods can share a function, so all but the quickest answers are kept.
    constexpr std::size_t kSmall = 1024;
    if (code.size() < kSmall && !code_.mayReferTo(function, code, sites()))
        return {};
    const std::vector<AssociationCall>& calls = calls_.get(function, [&] { return findCalls(function, code); });
    code_.slice().budget.chargeEntries(calls.size(), kUsualCalls);
    return calls;
}

std::vector<AssociationCall> Associations::findCalls(std::uint64_t function, std::string_view code) const {
    std::vector<AssociationCall> calls;
    if (!code_.mayReferTo(function, code, sites()))
        return calls;
    const FunctionTrace trace = traceFunction(code_, function);
    bool hasUnknownCall = false;
    for (const CallSite& call : trace.calls) {
        hasUnknownCall |= call.target.kind == Value::Kind::Unknown;
        if (call.target.kind == Value::Kind::Import && call.target.import == kSetAssociatedObject)
            calls.push_back({call.address, trace.exact ? policyOf(call.arguments[3]) : AssociationPolicy::Unknown});
    }
    // Its address was loaded and then lost track of, or part of the function was not decoded.
    const bool isLoaded = std::ranges::count(trace.references, kSetAssociatedObject, &Value::import) != 0;
    if ((isLoaded && (calls.empty() || hasUnknownCall)) || (calls.empty() && !trace.exact && sites().pointers.empty()))
        calls.emplace_back();
    return calls;
}

} // namespace catscan
