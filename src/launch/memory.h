#pragma once

#include "launch/program.h"

namespace catscan {

/// Reads and writes what a State's pointers point at. A State holds only the words that its run has written. Under
/// those lie the words that earlier runs have left, and under those the files.
class Memory {
public:
    enum class Variables : std::uint8_t {
        AsInFile, ///< For following the launch, when nothing else has run.
        Unknown,  ///< Any code may have written one, unless it starts as a pointer, which is taken to be a constant.
    };

    Memory(Program& program, Variables variables);

    [[nodiscard]] unsigned pointerSize() const { return pointerSize_; }
    void setVariables(Variables variables) { variables_ = variables; }

    Value load(const State& state, Value address, unsigned size);
    Value loadPointer(const State& state, Value address) { return load(state, address, pointerSize_); }
    /// A store to an unknown address is taken to miss all that is known.
    void store(State& state, Value address, Value value, unsigned size);
    void storePointer(State& state, Value address, Value value) { store(state, address, value, pointerSize_); }
    void copy(State& state, Value to, Value from, std::uint64_t size);
    /// For memory that is filled in with what is not known.
    void forget(State& state, Value address, std::uint64_t size);
    /// For memory that is handed to code that is not followed, which may fill it in.
    void forgetNumbersAt(State& state, Value address);
    /// Drops what is below the stack pointer.
    void popStack(State& state) const;

    /// A flag that follows the paths as a variable does: 0, 1, or unknown where only some paths have set it.
    Value flag(const State& state, Value key);
    void setFlag(State& state, Value key);

    /// The implementation in a slot that code has changed, or null.
    [[nodiscard]] const Value* changedMethod(const State& state, std::uint32_t slot) const;

    struct Write {
        Value address;
        Value value;
        bool isToVariable; ///< And not to an allocation.
    };
    /// The stores outside the stack, on every path. Whoever runs code clears them first.
    std::vector<Write> writes;

    void join(State& into, const State& other);
    /// Keeps what a finished run has written, for all later runs.
    void commit(const State& state);

private:
    /// What a word holds where the current run has not written it.
    struct LastingWord {
        Value value;
        bool mayBeWritten = false; ///< It is a variable's value in the file.
    };

    /// LLVM's hash of a number hardly depends on its top bits, which are all that tell two allocations apart.
    struct KeyInfo : llvm::DenseMapInfo<std::uint64_t> {
        static unsigned getHashValue(std::uint64_t key) { return DenseMapInfo::getHashValue(key ^ key >> 32); }
    };

    [[nodiscard]] std::optional<std::uint64_t> keyOf(Value address) const;
    Value wordAt(const State& state, Value address);
    Value unwritten(std::uint64_t key);
    LastingWord initialWord(std::uint64_t key);
    [[nodiscard]] Value flagAddress(Value key) const;

    Program& program_;
    Variables variables_;
    unsigned pointerSize_;
    Value flags_;
    llvm::DenseMap<std::uint64_t, LastingWord, KeyInfo> words_; ///< Those that were committed, or read from a file.
    llvm::DenseMap<std::uint64_t, Value> committedMethods_;
};

} // namespace catscan
