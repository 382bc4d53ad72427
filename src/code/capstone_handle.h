#pragma once

#include <catscan/error.h>

#include <capstone.h>
#include <mutex>

namespace catscan {

/// A Capstone disassembler for one thread.
class CapstoneHandle {
public:
    CapstoneHandle(cs_arch arch, cs_mode mode) {
        // Capstone fills global tables without a lock: some in the first cs_open, and one for x86 as it decodes its
        // first instruction. A thread that met that one half sorted would lose the `al` of `cmp al, 0`.
        static std::mutex mutex;
        const std::scoped_lock lock(mutex);
        if (cs_open(arch, mode, &handle_) != CS_ERR_OK)
            throw Error("the disassembler could not be started");
        cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
        instruction_ = cs_malloc(handle_);
        if (instruction_ == nullptr)
            throw std::bad_alloc();
        constexpr std::uint32_t kAnyInstruction = 0;
        decode(&kAnyInstruction, sizeof kAnyInstruction, 0);
    }
    ~CapstoneHandle() {
        cs_free(instruction_, 1);
        cs_close(&handle_);
    }
    CapstoneHandle(const CapstoneHandle&) = delete;
    CapstoneHandle& operator=(const CapstoneHandle&) = delete;

    /// The first instruction in `code`, valid until the next call, or null.
    const cs_insn* decode(const void* code, std::size_t size, std::uint64_t address) {
        const auto* bytes = static_cast<const std::uint8_t*>(code);
        return cs_disasm_iter(handle_, &bytes, &size, &address, instruction_) ? instruction_ : nullptr;
    }

private:
    csh handle_ = 0;
    cs_insn* instruction_ = nullptr;
};

} // namespace catscan
