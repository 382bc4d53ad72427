#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

namespace catscan {

/// Something that could not be read or found, or that the user should know about an answer.
struct Problem {
    enum class Kind : std::uint8_t {
        Unreadable, ///< Damaged, encrypted or unsupported: the results are not whole.
        NotFound,   ///< A library outside the inputs: its classes are external.
        Warning,
    };

    Kind kind = Kind::Unreadable;
    std::string file;
    std::string arch;
    std::string structure; ///< Apple's name for it, such as `category_t`.
    std::string field;
    std::optional<std::uint64_t> address;
    std::string cause;

    /// One line: the file, the slice, the place and the cause.
    [[nodiscard]] std::string message() const;

    bool operator==(const Problem&) const = default;
    bool operator<(const Problem& other) const {
        return std::tie(kind, file, arch, address, structure, field, cause) <
               std::tie(other.kind, other.file, other.arch, other.address, other.structure, other.field, other.cause);
    }
};

/// The library's one exception. Damage inside an image is not thrown to callers: it becomes a Problem.
class Error : public std::exception {
public:
    explicit Error(Problem problem) : problem_(std::move(problem)), message_(problem_.message()) {}
    explicit Error(std::string cause) : Error(Problem{.cause = std::move(cause)}) {}
    Error(std::string file, std::string cause) : Error(Problem{.file = std::move(file), .cause = std::move(cause)}) {}

    [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }
    [[nodiscard]] const Problem& problem() const { return problem_; }

private:
    Problem problem_;
    std::string message_;
};

} // namespace catscan
