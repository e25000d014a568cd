// One step of a random program: its rng, and the arguments that they choose. Most are good, and a few are a
// little wrong. A step names slots and not earlier steps, so any steps can be left out of a program.
#pragma once

#include "compat_tests/cases/runtime/random/call.hpp"
#include "compat_tests/cases/runtime/random/program_state.hpp"
#include "compat_tests/cases/runtime/support/random_source.hpp"

namespace compat::program {

// Somewhere in a block, or null.
struct Place : Named<void*> {
  const Block* block = nullptr;
  size_t room = 0;

  [[nodiscard]] bool is(Kind kind) const { return block != nullptr && block->kind == kind; }
  void note_contents() const;
};

struct ChosenArray : Named<cudaArray_t> {
  const Array* array = nullptr;

  void note_contents() const;
};

struct Launch {
  Named<void*> func;
  dim3 grid;
  dim3 block;
  size_t shared = 0;
  void** arguments = nullptr;
  Place written;  // By the kernel.
};

class Step : public RandomSource {
 public:
  Step(unsigned seed, size_t index);

  const size_t number;

  // From now on, what is chosen may be used by a graph, as it may during a capture.
  void for_a_graph() { for_graph_ = true; }
  [[nodiscard]] const std::vector<cudaStream_t>& captures() const { return captures_; }

  template <typename T>
  T usually(std::initializer_list<T> good, std::initializer_list<T> bad) {
    return errs() ? pick(bad) : pick(good);
  }

  // One of an enumeration's first `count` values, or now and then the next.
  template <typename Enum>
  Enum option(size_t count, size_t first = 0) {
    return static_cast<Enum>(first + (errs() ? count : below(count)));
  }

  // The number of a slot that is full, or else empty, if there is such a one.
  template <typename Slots>
  size_t slot(const Slots& slots, bool full = true) {
    const size_t first = below(slots.size());
    for (size_t index = first; index < first + slots.size(); ++index) {
      if ((slots[index % slots.size()].handle != nullptr) == full) return index % slots.size();
    }
    return first;
  }

  // A slot's handle, or now and then null.
  template <typename Slots>
  auto handle(Slots& slots, size_t index, const char* noun) {
    using Handle = decltype(slots[index].handle);
    if (one_in(30) || slots[index].handle == nullptr) return Named<Handle>{nullptr, "null"};
    slots[index].in_graphs |= for_graph_;
    return Named<Handle>{slots[index].handle, noun + text(index)};
  }

  int device() { return usually({0}, {-1, 64}); }
  Named<cudaStream_t> stream();
  Named<cudaEvent_t> event() { return handle(world.events, slot(world.events), "event"); }
  Named<cudaMemPool_t> pool() { return handle(world.pools, slot(world.pools), "pool"); }
  ChosenArray array(const ChosenArray* apart_from = nullptr);
  Named<const void*> symbol();
  Named<void*> func();  // Of a kernel with no parameters.
  Launch launch();
  Named<cudaMemLocation> location();

  // Mostly in memory of the kind that is preferred. The two ends of a copy never share a block.
  Place place(Kind preferred = Kind::none, const Place* apart_from = nullptr);
  size_t bytes(size_t room);
  cudaMemcpyKind direction(bool to_device, bool from_device);

 private:
  bool errs() { return one_in(is_careless_ ? 4 : 12); }

  bool is_careless_;  // Some programs are, so that two faults often meet in one call.
  std::vector<cudaStream_t> captures_ = capturing_streams();
  bool for_graph_ = !captures_.empty();
};

Named<cudaStream_t> named(cudaStream_t stream);
bool on_device(const Place& place);

// Empties a slot with `destroy`, unless a graph may need it or the call fails. Gives whether it is empty.
template <typename Full, typename Destroy>
bool vacate(Full& slot, Destroy destroy) {
  if (slot.handle == nullptr) return true;
  const Full old = slot;
  if (old.in_graphs) return false;
  slot = {};  // The call is followed by a look at all that the world holds.
  if (!destroy(old.handle)) slot = old;
  return slot.handle == nullptr;
}

}  // namespace compat::program
