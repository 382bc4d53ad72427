// libFuzzer's entry point. scripts/fuzz sets CATSCAN_FUZZ_TARGET and makes the seeds.
#include "fuzz/exercise.h"

#include <cstdint>
#include <iostream>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const target = std::getenv("CATSCAN_FUZZ_TARGET");
    const std::string fault =
        catscan::test::exercise(target != nullptr ? target : "image", {reinterpret_cast<const char*>(data), size});
    if (!fault.empty()) {
        std::cerr << fault << '\n';
        std::abort();
    }
    return 0;
}
