#pragma once

#include "support/files.h"

#include <nlohmann/json.hpp>

namespace catscan::test {

/// One of the small shared caches in testdata/caches, unpacked.
struct TestCache {
    TestCache(const std::string& name, const Path& into)
        : folder(into / name), app(folder / "App"), expected(unpack(name, into)),
          main(folder / expected.at("files").at(0).at("name").get<std::string>()) {}

    Path folder;
    std::string app;
    nlohmann::json expected;
    std::string main;

private:
    static nlohmann::json unpack(const std::string& name, const Path& into) {
        shell("tar -xf " + forShell(testdata("caches/caches.tar.xz")) + " -C " + forShell(into) + " " + name);
        return nlohmann::json::parse(readFile(into / name / "expected.json"));
    }
};

} // namespace catscan::test
