#include "cli/job.h"
#include "cli/output_file.h"
#include "cli/run.h"
#include "input/file_contents.h"

#include <llvm/Support/ErrorHandling.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace {

void onInterrupt(int signal) {
    catscan::OutputFile::removeUnfinished();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void writeError(std::string_view bytes) {
    std::fwrite(bytes.data(), 1, bytes.size(), stderr);
}

/// Inputs are mapped, so this is how a file shows that a build has begun to rewrite it. The thread was reading that
/// file, not allocating, so the handler may allocate.
void onBusError(int /*signal*/, siginfo_t* fault, void* /*context*/) {
    catscan::OutputFile::removeUnfinished();
    catscan::printProblem({.err = writeError},
                          {.file = catscan::fileMappedAt(fault->si_addr), .cause = catscan::kCutShort});
    std::_Exit(2);
}

/// For where std::bad_alloc cannot be caught: in LLVM, in a destructor, or while another is being reported.
[[noreturn]] void onNoMemory() {
    catscan::OutputFile::removeUnfinished();
    writeError("catscan: error: there is not enough memory to analyse the inputs\n");
    std::_Exit(2);
}

void handleLackOfMemory() {
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { onNoMemory(); });
    static const std::terminate_handler previous = std::set_terminate([] {
        if (errno == ENOMEM)
            onNoMemory();
        previous();
    });
}

void handleSignals() {
    // A closed pipe or a file size limit then shows up as a failed write, and the exit code still means what it says.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    struct sigaction busError{};
    busError.sa_sigaction = onBusError;
    busError.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &busError, nullptr);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        if (std::signal(signal, onInterrupt) == SIG_IGN) // As under nohup.
            std::signal(signal, SIG_IGN);
}

} // namespace

int main(int count, char** words) {
    handleSignals();
    handleLackOfMemory();
#ifdef __GLIBC__
    // Each time a heap grows, every other thread's page faults wait, so let it grow in few steps.
    mallopt(M_TOP_PAD, 8 << 20);
#endif
    return catscan::run(
        {words + 1, words + count},
        {.out = [](std::string_view bytes) { catscan::writeAll(STDOUT_FILENO, bytes, "the standard output"); },
         .err = writeError,
         .outIsTerminal = isatty(STDOUT_FILENO) != 0,
         .errIsTerminal = isatty(STDERR_FILENO) != 0,
         .finished = [](int code) { std::_Exit(code); }});
}
