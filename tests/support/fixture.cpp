#include "support/fixture.h"

#include "cli/run.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/MachO.h>

namespace catscan::test {

Result cli(const Words& words) {
    Result result;
    result.code = run(words, {.out = [&](std::string_view bytes) { result.out += bytes; },
                              .err = [&](std::string_view bytes) { result.err += bytes; }});
    return result;
}

Doc ask(Words words, int code) {
    words.insert(words.end(), {"--format", "json"});
    const Result result = cli(words);
    EXPECT_EQ(result.code, code) << joined(words, " ") << '\n' << result.err;
    return Doc::parse(result.out);
}

Doc askProcess(const Words& words, int code) {
    return ask(words, code).at("processes").at(0);
}

std::string refusal(Words words) {
    words.insert(words.end(), {"--format", "json"});
    const Result result = cli(words);
    EXPECT_EQ(result.code, 2) << joined(words, " ");
    EXPECT_THAT(columns(Doc::parse(result.out).at("problems"), {"kind"}), Contains("unreadable"));
    return result.err;
}

Doc where(const Doc& items, const char* key, const Doc& value) {
    for (const Doc& item : items)
        if (item.at(key) == value)
            return item;
    throw std::runtime_error(fmt::format("no item has {} {} in {}", key, value.dump(), items.dump()));
}

namespace {

std::string cellOf(Doc cell, llvm::StringRef path) {
    for (const llvm::StringRef key : llvm::split(path, '/')) {
        if (cell.is_null())
            break;
        const Doc::json_pointer pointer('/' + key.str());
        if (!cell.contains(pointer))
            return "(absent)";
        cell = Doc(cell.at(pointer));
    }
    return cell.is_null() ? "-" : cell.is_string() ? cell.get<std::string>() : cell.dump();
}

} // namespace

Words columns(const Doc& items, const Words& keys) {
    Words rows;
    for (const Doc& item : items) {
        Words cells;
        for (const std::string& key : keys) {
            cells.push_back(cellOf(item, key));
        }
        rows.push_back(joined(cells, " "));
    }
    return rows;
}

Doc answer(Words words, const std::string& message, int code) {
    words.insert(words.begin(), {"why", message});
    return askProcess(words, code).at("answers").at(0);
}

std::string winner(const Words& words, const std::string& message) {
    return columns(Doc::array({answer(words, message)}), {"winner/image", "winner/category"}).at(0);
}

Words findings(Words words) {
    words.insert(words.begin(), "check");
    words.insert(words.end(), {"--fail-on", "never"});
    return columns(ask(words).at("findings"), {"rule", "severity", "class", "selector"});
}

std::string category(std::string_view cls, std::string_view name, std::string_view members) {
    return fmt::format("@implementation {} ({})\n{}\n@end\n", cls, name, members);
}

std::string classFoo(std::string_view members) {
    return fmt::format("ROOT\n@implementation Foo\n{}\n@end\n", members);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    if (text.find(from) == std::string::npos)
        throw std::runtime_error(fmt::format("there is no {} to replace", from));
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

std::string Fixture::app(const Path& name, const Words& sources, const Encoding& encoding,
                         const std::vector<Path>& flags) const {
    const Toolchain chain = in(name, encoding);
    std::vector<Path> inputs = flags;
    for (const std::string& source : sources)
        inputs.push_back(chain.object(fmt::format("source{}", inputs.size() - flags.size()), source));
    return chain.executable("App", inputs);
}

std::size_t Patch::command(std::uint32_t kind, std::string_view text) const {
    std::size_t offset = sizeof(llvm::MachO::mach_header_64);
    for (auto count = get<llvm::MachO::mach_header>(0).ncmds; count > 0; --count) {
        const auto header = get<llvm::MachO::load_command>(offset);
        if (header.cmd == kind && bytes.substr(offset, header.cmdsize).find(text) != std::string::npos)
            return offset;
        offset += header.cmdsize;
    }
    throw std::runtime_error(fmt::format("{} has no command {:#x} with {}", path_.native(), kind, text));
}

std::size_t Patch::section(std::string_view name) const {
    return get<llvm::MachO::section_64>(bytes.find(name)).offset;
}

std::size_t Patch::symbol(const std::string& name) const {
    return addressOf(path_, name) & UINT32_MAX; // Executables start at 4 GiB, and the fixtures have no gaps.
}

Patch& Patch::retag(std::string_view installName, std::uint32_t kind) {
    if (kind == llvm::MachO::LC_REEXPORT_DYLIB)
        set(24, get<std::uint32_t>(24) & ~llvm::MachO::MH_NO_REEXPORTED_DYLIBS);
    return set(command(llvm::MachO::LC_LOAD_DYLIB, installName), kind);
}

std::uint64_t addressOf(const Path& image, const std::string& symbol) {
    const std::string table = '\n' + shell(fmt::format("{} {}", llvmTool("llvm-nm"), forShell(image)));
    const std::size_t name = table.find(' ' + symbol + '\n');
    if (name == std::string::npos)
        throw std::runtime_error(fmt::format("{} has no symbol {}", image.native(), symbol));
    return std::stoull(table.substr(table.rfind('\n', name) + 1), nullptr, 16);
}

} // namespace catscan::test
