#pragma once

#include "report/c_types.h"
#include "report/method_remarks.h"
#include "report/selection.h"
#include "support/string_map.h"

#include <catscan/property.h>

#include <deque>

namespace catscan {

using Remarks = std::vector<std::string>;

/// The text of a header, in which what C cannot spell becomes a comment.
class HeaderText : public Buffer {
public:
    void endLine(const Remarks& remarks = {});
    void commentLine(std::string_view text);

    template <typename T>
    const std::vector<T>& entriesOf(const List<T>& list) {
        if (!list.complete)
            commentLine("a list could not be read in full");
        return list.entries;
    }

private:
    void comment(std::string_view text);
};

/// Writes an interface's properties and methods, and its `@end`.
class MemberWriter {
public:
    MemberWriter(const TableView& view, const MethodRemarks& remarks, const Filter& filter, CTypes& types,
                 HeaderText& body)
        : view_(view), remarks_(remarks), filter_(filter), types_(types), body_(body) {}

    /// For a class or a category.
    void write(const TableRow& row);
    void write(const Image& image, const Protocol& protocol);

private:
    struct Signature {
        std::vector<std::string> types; ///< The result's and each argument's, or none if one cannot be spelled.
        std::size_t recordUses = 0;
    };

    void writeProperties(const Image& image, const BySide<ListRef>& lists);
    std::optional<std::string> declare(const Property& property, const PropertyAttributes& attributes, Side side);
    const std::vector<std::string>& signatureOf(std::string_view encoding);
    void writeMethod(Side side, const Method& method, Remarks remarks);
    void end();

    const TableView& view_;
    const MethodRemarks& remarks_;
    const Filter& filter_;
    CTypes& types_;
    HeaderText& body_;
    ViewMap<Signature> signatures_;
    BySide<ViewSet> declared_;          ///< The interface's selectors so far. Clang refuses a second declaration.
    std::deque<std::string> accessors_; ///< The text of those that a property declared.
};

} // namespace catscan
