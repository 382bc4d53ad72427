#include "support/cores.h"
#include "support/fixture.h"
#include "support/lazy.h"
#include "support/parallel.h"

#include <numeric>

namespace catscan::test {
namespace {

TEST(Parallel, NestedWorkKeepsItsOrderAndGivesTheCoresBack) {
    const Lazy<std::vector<std::size_t>> shared;
    const auto all = parallelCollect<std::size_t>(40, 1, [&](std::size_t outer, std::vector<std::size_t>& found) {
        const auto& inner = shared.get([] {
            return parallelCollect<std::size_t>(100, 7,
                                                [](std::size_t index, auto& numbers) { numbers.push_back(index); });
        });
        for (const std::size_t number : inner)
            found.push_back(100 * outer + number);
    });
    std::vector<std::size_t> expected(4000);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(all, expected);
    EXPECT_EQ(cores::isAnyFree(), cores::limit() > 1);
}

TEST(Parallel, AFailureAtAnyDepthReachesTheCaller) {
    const auto fail = [](std::size_t index) {
        if (index == 17)
            throw std::runtime_error("failed");
    };
    EXPECT_THROW(parallelFor(8, 1, [&](std::size_t) { parallelFor(20, 1, fail); }), std::runtime_error);
    EXPECT_EQ(cores::isAnyFree(), cores::limit() > 1);
}

} // namespace
} // namespace catscan::test
