#include "support/format.h"

#include <catscan/process.h>

#include <llvm/ADT/StringExtras.h>

namespace catscan {

std::optional<Message> Message::parse(std::string_view text) {
    llvm::StringRef rest = llvm::StringRef(text).trim();
    const Side side = rest.starts_with("+") ? Side::Class : Side::Instance;
    if (!(rest.consume_front("-[") || rest.consume_front("+[")) || !rest.consume_back("]"))
        return std::nullopt;
    const auto [receiver, selector] = rest.trim().rsplit(' ');
    const llvm::StringRef className = receiver.substr(0, receiver.find('(')).trim();
    if (className.empty() || selector.empty() || className.contains(' '))
        return std::nullopt;
    return Message{side, className.str(), selector.str()};
}

std::string Message::text() const {
    return fmt::format("{}[{} {}]", signOf(side), className, selector);
}

std::vector<Message> Message::findUnrecognized(std::string_view log) {
    std::vector<Message> messages;
    for (std::size_t end = 0; (end = log.find("]: unrecognized selector", end)) != std::string_view::npos; ++end) {
        const std::size_t bracket = log.rfind('[', end);
        const auto message = bracket != std::string_view::npos && bracket > 0
                                 ? parse(log.substr(bracket - 1, end - bracket + 2))
                                 : std::nullopt;
        if (message && std::ranges::count(messages, message->text(), &Message::text) == 0)
            messages.push_back(*message);
    }
    return messages;
}

} // namespace catscan
