// Brings a program's NVTX ranges and marks to the timeline. NVTX is compiled into each file that uses it. At
// its first call it opens the library that NVTX_INJECTION64_PATH names, and has that fill in its tables of
// functions.
#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>

#include "base/threads/published.hpp"
#include "diagnostics/events/locks.hpp"
#include "diagnostics/observer.hpp"

namespace opencudart::interposer {
namespace {

using diagnostics::Annotation;
using diagnostics::Lock;
using diagnostics::locked;

// A domain's handle, and a registered string's, is the address of its text.
using Text = const std::string*;

// As much of NVTX's interface as is needed, since its headers come in a package of their own.
struct EventAttributes {
  enum class MessageType : int32_t { narrow = 1, wide, registered };

  uint32_t version_and_size, category, colour_type, colour, payload_type, reserved;
  uint64_t payload;
  MessageType message_type;
  const void* message;
};

struct CallbackTables {
  size_t size;
  int (*get_table)(int module, void**** slots, unsigned* count);
};

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::string text_of(const wchar_t* text) { return text != nullptr ? diagnostics::narrowed(text) : ""; }

std::string text_of(Text text) { return text != nullptr ? *text : ""; }

std::string text_of(const EventAttributes* event) {
  switch (event != nullptr ? event->message_type : EventAttributes::MessageType{}) {
    using enum EventAttributes::MessageType;
    case narrow: return text_of(static_cast<const char*>(event->message));
    case wide: return text_of(static_cast<const wchar_t*>(event->message));
    case registered: return text_of(static_cast<Text>(event->message));
  }
  return "";
}

struct OpenRange {
  Text domain;
  std::string name;
};

// Guarded by Lock::names.
struct Annotations {
  std::set<std::string> texts;
  std::map<uint64_t, OpenRange> open;
  uint64_t last_range = 0;
  std::map<std::pair<pthread_t, Text>, std::vector<uint64_t>> pushed;  // With no empty stack.
};

Annotations& annotations() {
  static constinit Published<Annotations> all;
  return all.get(std::make_unique<Annotations>);
}

template <typename Message>
Text keep(Message message) noexcept {
  std::string text = text_of(message);
  const auto lock = locked(Lock::names);
  return &*annotations().texts.insert(std::move(text)).first;
}

template <typename Message>
Text register_string(Text /*domain*/, Message message) noexcept {
  return keep(message);
}

template <typename Message>
void mark(Text domain, Message message) noexcept {
  diagnostics::annotate({Annotation::Kind::mark, text_of(message), text_of(domain)});
}

template <typename Message>
uint64_t start(Text domain, Message message) noexcept {
  const std::string name = text_of(message);
  auto lock = locked(Lock::names);
  const uint64_t range = ++annotations().last_range;
  annotations().open[range] = {domain, name};
  lock.unlock();
  diagnostics::annotate({Annotation::Kind::start, name, text_of(domain), range});
  return range;
}

void end(Text /*domain*/, uint64_t range) noexcept {
  auto lock = locked(Lock::names);
  const auto open = annotations().open.extract(range);
  lock.unlock();
  if (open)
    diagnostics::annotate({Annotation::Kind::end, open.mapped().name, text_of(open.mapped().domain), range});
}

// Both return the range's depth.
template <typename Message>
int push(Text domain, Message message) noexcept {
  const uint64_t range = domain != nullptr ? start(domain, message) : 0;
  if (range == 0) diagnostics::annotate({Annotation::Kind::start, text_of(message)});
  const auto lock = locked(Lock::names);
  std::vector<uint64_t>& stack = annotations().pushed[{pthread_self(), domain}];
  stack.push_back(range);
  return static_cast<int>(stack.size() - 1);
}

int pop(Text domain) noexcept {
  auto lock = locked(Lock::names);
  const auto stack = annotations().pushed.find({pthread_self(), domain});
  if (stack == annotations().pushed.end()) return -1;
  const uint64_t range = stack->second.back();
  stack->second.pop_back();
  const auto depth = static_cast<int>(stack->second.size());
  if (depth == 0) annotations().pushed.erase(stack);
  lock.unlock();
  range != 0 ? end(domain, range) : diagnostics::annotate({Annotation::Kind::end});
  return depth;
}

template <auto function, typename... Message>
auto in_default_domain(Message... message) noexcept {
  return function(nullptr, message...);
}

template <typename... Functions>
bool fill(const CallbackTables& tables, int module, Functions... functions) {
  void*** slots = nullptr;
  unsigned count = 0;
  if (tables.get_table(module, &slots, &count) == 0) return false;
  unsigned slot = 0;
  for (void* function : {reinterpret_cast<void*>(functions)...}) {
    ++slot;  // The first is never used.
    if (slot < count && function != nullptr && slots[slot] != nullptr) *slots[slot] = function;
  }
  return true;
}

}  // namespace
}  // namespace opencudart::interposer

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    const void* (*get_export_table)(uint32_t)) {
  using namespace opencudart::interposer;
  using Event = const EventAttributes*;
  using Narrow = const char*;
  using Wide = const wchar_t*;
  constexpr uint32_t callbacks = 1;
  constexpr int core = 1;
  constexpr int domains = 5;
  constexpr void* unused = nullptr;

  const auto* tables = static_cast<const CallbackTables*>(get_export_table(callbacks));
  if (tables == nullptr) return 0;
  fill(*tables, domains, &mark<Event>, &start<Event>, &end, &push<Event>, &pop, unused, unused, unused,
       unused, &register_string<Narrow>, &register_string<Wide>, &keep<Narrow>, &keep<Wide>);
  return fill(*tables, core, &in_default_domain<mark<Event>, Event>, &in_default_domain<mark<Narrow>, Narrow>,
              &in_default_domain<mark<Wide>, Wide>, &in_default_domain<start<Event>, Event>,
              &in_default_domain<start<Narrow>, Narrow>, &in_default_domain<start<Wide>, Wide>,
              &in_default_domain<end, uint64_t>, &in_default_domain<push<Event>, Event>,
              &in_default_domain<push<Narrow>, Narrow>, &in_default_domain<push<Wide>, Wide>,
              &in_default_domain<pop>)
             ? 1
             : 0;
}
