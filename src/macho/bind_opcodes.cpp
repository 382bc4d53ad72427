// The binds of LC_DYLD_INFO. Decoded here because LLVM's bindTable has no threaded binds, refuses a segment with no
// sections, and can loop forever. Rebases need no decoding: a rebased slot holds its unslid address.
#include "macho/pointer_chains.h"

#include <llvm/BinaryFormat/MachO.h>

namespace catscan {
namespace {

using namespace llvm::MachO;

constexpr std::uint8_t kOpcodeThreaded = 0xD0;
constexpr std::uint8_t kThreadedSetTableSize = 0;
constexpr std::uint8_t kThreadedApply = 1;

class BindInterpreter {
public:
    explicit BindInterpreter(const LoadCommands& commands)
        : commands_(commands), table_(std::make_unique<SlotTable>(commands)),
          budget_(commands.file.size() / commands.pointerSize * 2) {}

    std::unique_ptr<PointerReader> run() {
        interpret(Cursor(commands_.binds, {"bind opcodes"}), SlotTable::Entry::Kind::Import);
        if (threaded_)
            return std::move(threaded_);
        import_ = {.ordinal = kWeakDefinitionOrdinal};
        interpret(Cursor(commands_.weakBinds, {"weak bind opcodes"}), SlotTable::Entry::Kind::Coalesced);
        table_->finish();
        return std::move(table_);
    }

private:
    void interpret(Cursor opcodes, SlotTable::Entry::Kind kind) {
        const std::uint64_t pointerSize = commands_.pointerSize;
        while (!opcodes.atEnd()) {
            const std::uint8_t byte = opcodes.byte();
            const std::uint8_t immediate = byte & BIND_IMMEDIATE_MASK;
            switch (byte & BIND_OPCODE_MASK) {
            case BIND_OPCODE_DONE: return;
            case BIND_OPCODE_SET_DYLIB_ORDINAL_IMM: changed().ordinal = immediate; break;
            case BIND_OPCODE_SET_DYLIB_ORDINAL_ULEB:
                changed().ordinal = static_cast<int>(std::min<std::uint64_t>(opcodes.uleb(), INT32_MAX));
                break;
            case BIND_OPCODE_SET_DYLIB_SPECIAL_IMM: changed().ordinal = immediate == 0 ? 0 : immediate - 16; break;
            case BIND_OPCODE_SET_SYMBOL_TRAILING_FLAGS_IMM:
                changed().symbol = opcodes.string();
                import_.weak = (immediate & BIND_SYMBOL_FLAGS_WEAK_IMPORT) != 0;
                break;
            case BIND_OPCODE_SET_TYPE_IMM: break;
            case BIND_OPCODE_SET_ADDEND_SLEB: changed().addend = opcodes.sleb(); break;
            case BIND_OPCODE_SET_SEGMENT_AND_OFFSET_ULEB: selectSegment(opcodes, immediate); break;
            case BIND_OPCODE_ADD_ADDR_ULEB: offset_ += opcodes.uleb(); break;
            case BIND_OPCODE_DO_BIND: bind(opcodes, kind, 0); break;
            case BIND_OPCODE_DO_BIND_ADD_ADDR_ULEB: bind(opcodes, kind, opcodes.uleb()); break;
            case BIND_OPCODE_DO_BIND_ADD_ADDR_IMM_SCALED: bind(opcodes, kind, immediate * pointerSize); break;
            case BIND_OPCODE_DO_BIND_ULEB_TIMES_SKIPPING_ULEB:
                for (std::uint64_t count = opcodes.uleb(), skip = opcodes.uleb(); count > 0; --count)
                    bind(opcodes, kind, skip);
                break;
            case kOpcodeThreaded: thread(opcodes, immediate); break;
            default: opcodes.fail("has an unknown opcode");
            }
        }
    }

    Import& changed() {
        importIsNew_ = true;
        return import_;
    }

    void selectSegment(Cursor& opcodes, std::size_t index) {
        if (index >= commands_.segments.size())
            opcodes.fail("names a segment that does not exist");
        const Segment& segment = commands_.segments[index];
        segment_ = commands_.file.slice(segment.fileOffset, segment.fileSize, {"segment"});
        offset_ = opcodes.uleb();
    }

    void bind(const Cursor& opcodes, SlotTable::Entry::Kind kind, std::uint64_t skip) {
        if (budget_-- == 0)
            opcodes.fail("binds more pointers than the file has room for");
        if (threaded_) {
            threaded_->imports.push_back(import_);
            return;
        }
        if (commands_.pointerSize == 4) // Steps backwards are written as sums that wrap.
            offset_ = static_cast<std::uint32_t>(offset_);
        if (!segment_.holds(offset_, commands_.pointerSize))
            opcodes.fail("binds a pointer outside its segment");
        if (importIsNew_ || table_->imports.empty())
            table_->imports.push_back(import_);
        importIsNew_ = false;
        if (const std::uint64_t slot = segment_.base() + offset_;
            kind == SlotTable::Entry::Kind::Import || !table_->has(slot))
            table_->add(slot, {static_cast<std::uint32_t>(table_->imports.size() - 1), kind});
        offset_ += commands_.pointerSize + skip;
    }

    void thread(Cursor& opcodes, std::uint8_t subopcode) {
        if (subopcode == kThreadedSetTableSize && !threaded_) {
            opcodes.uleb();
            threaded_ = std::make_unique<PointerChains>(commands_, DYLD_CHAINED_PTR_ARM64E);
        } else if (subopcode == kThreadedApply && threaded_) {
            threaded_->walk(segment_, offset_);
        } else {
            opcodes.fail("has a threaded opcode that is unknown or out of place");
        }
    }

    const LoadCommands& commands_;
    std::unique_ptr<SlotTable> table_;
    std::unique_ptr<PointerChains> threaded_;
    Import import_;
    bool importIsNew_ = true;
    Bytes segment_;
    std::uint64_t offset_ = 0;
    std::uint64_t budget_;
};

} // namespace

std::unique_ptr<PointerReader> readBindOpcodes(const LoadCommands& commands) {
    return BindInterpreter(commands).run();
}

} // namespace catscan
