#include "diagnostics/output/crash_handler.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

namespace opencudart::diagnostics {

// The text is a copy, since the other threads run on while a handler reads it.
struct CrashHandler::Slot {
  std::atomic<bool> taken = false;
  std::atomic<size_t> length = 0;
  std::array<char, 1008> text{};
};

namespace {

constinit std::array<CrashHandler::Slot, 128> slots;
constinit std::atomic<OutputFile*> destination = nullptr;

void speak(int signal) {
  for (CrashHandler::Slot& slot : slots) {
    if (const size_t length = slot.length.exchange(0)) destination.load()->write({slot.text.data(), length});
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void CrashHandler::send_to(OutputFile& file) {
  destination = &file;
  for (Slot& slot : slots) {
    if (slot.taken) slot.length = slot.taken = false;  // By a thread of the parent process.
  }
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) {
    struct sigaction current{};
    if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler == SIG_DFL)
      std::signal(signal, speak);
  }
}

CrashHandler::CrashHandler(std::string_view text) {
  const auto free =
      std::ranges::find_if(slots, [](Slot& slot) { return !slot.taken && !slot.taken.exchange(true); });
  if (free == slots.end()) return;
  slot_ = &*free;

  constexpr std::string_view opening = "crashed during  ";  // As wide as a line's time.
  char* end = slot_->text.data();
  for (const std::string_view part :
       {opening, text.substr(0, slot_->text.size() - opening.size() - 1), std::string_view{"\n"}}) {
    end = std::ranges::copy(part, end).out;
  }
  slot_->length.store(end - slot_->text.data(), std::memory_order_release);
}

CrashHandler::~CrashHandler() {
  if (slot_ == nullptr) return;
  slot_->length.store(0, std::memory_order_relaxed);
  slot_->taken.store(false, std::memory_order_release);
}

}  // namespace opencudart::diagnostics
