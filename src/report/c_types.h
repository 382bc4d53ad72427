#pragma once

#include "objc/type_encoding.h"
#include "support/output.h"
#include "support/string_map.h"

#include <map>
#include <set>
#include <string>

namespace catscan {

/// Whether C would take this as a name. A keyword may be part of a selector.
bool isIdentifier(std::string_view name, bool mayBeKeyword = false);
/// The nearest name that it would take, with a Swift name made readable.
std::string identifierFor(std::string_view name);
/// That, made different from those in `taken`, to which it is added.
std::string uniqueIdentifierFor(std::string_view name, std::set<std::string>& taken);

/// Spells encoded types in C, and remembers the classes, protocols and structs that they need.
class CTypes {
public:
    /// "char *name[4]". With no name, a type name. Nothing if C has no such value.
    std::optional<std::string> declare(const EncodedType& type, const std::string& name = {});
    /// The same, but a bit-field will do.
    std::optional<std::string> declareField(const EncodedType& type, const std::string& name);
    /// For what a method or a block returns.
    std::optional<std::string> declareResult(const EncodedType& type, const std::string& name = {});

    std::string nameOfClass(std::string_view runtimeName) { return *classes_.insert(identifierFor(runtimeName)).first; }
    std::string nameOfProtocol(std::string_view runtimeName) {
        return *protocols_.insert(identifierFor(runtimeName)).first;
    }

    void takeClassesAndProtocolsOf(CTypes& other) {
        classes_.merge(other.classes_);
        protocols_.merge(other.protocols_);
    }

    /// What must come before all that has been spelled.
    void writeDefinitions(Buffer& out);

    /// How often a struct or a union has been spelled.
    std::size_t recordUses = 0;

private:
    /// A struct or a union.
    struct Record {
        enum class State : std::uint8_t { Waiting, BeingDefined, Defined };

        std::string spelling; ///< "struct CGPoint", or the typedef of one with no name.
        EncodedType type;     ///< The fullest encoding of it that was seen.
        bool isUsedByValue = false;
        State state = State::Waiting;
    };

    std::optional<std::string> spell(const EncodedType& type, const std::string& declarator, bool isConst,
                                     bool isPointee);
    std::optional<std::string> spellBlock(const EncodedType& type, const std::string& declarator);
    std::string spellObject(std::string_view name);
    Record& recordFor(const EncodedType& type);
    /// False if a struct would hold itself.
    bool defineWhatIsHeldBy(const EncodedType& type, std::string& out, unsigned depth);
    void define(Record& record, std::string& out, unsigned depth);

    std::set<std::string> classes_;
    std::set<std::string> protocols_;
    std::set<std::string> tags_;
    ViewMap<std::string> objects_;          ///< The spelling of each object type so far.
    std::map<std::string, Record> records_; ///< By name and layout.
};

} // namespace catscan
