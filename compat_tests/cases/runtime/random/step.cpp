#include "compat_tests/cases/runtime/random/step.hpp"

namespace compat::program {

void Place::note_contents() const {
  if (block != nullptr) note(digest(*block));
}

void ChosenArray::note_contents() const {
  if (array != nullptr) note(digest(*array));
}

Step::Step(unsigned seed, size_t index)
    : RandomSource{seed * 100'003 + static_cast<unsigned>(index)},
      number{index},
      is_careless_{seed % 3 == 0} {}

Named<cudaStream_t> named(cudaStream_t stream) {
  if (stream == nullptr) return {stream, "default"};
  if (stream == cudaStreamLegacy) return {stream, "legacy"};
  if (stream == cudaStreamPerThread) return {stream, "per-thread"};
  const auto* found = std::ranges::find(world.streams, stream, &Slot<cudaStream_t>::handle);
  return {stream, "stream" + text(found - world.streams.data())};
}

bool on_device(const Place& place) { return place.is(Kind::device) || place.is(Kind::pooled); }

Named<cudaStream_t> Step::stream() {
  if (!captures_.empty() && !one_in(5)) return named(captures_[below(captures_.size())]);
  return named(one_in(5) ? pick<cudaStream_t>({nullptr, cudaStreamLegacy, cudaStreamPerThread})
                         : world.streams[slot(world.streams)].handle);
}

ChosenArray Step::array(const ChosenArray* apart_from) {
  size_t index = slot(world.arrays);
  if (apart_from != nullptr && apart_from->array == &world.arrays[index])
    index = (index + 1) % world.arrays.size();
  ChosenArray chosen{handle(world.arrays, index, "array")};
  if (chosen.value == nullptr) return chosen;
  chosen.array = &world.arrays[index];
  chosen.name += "[" + words(chosen.array->extent, "of", chosen.array->element) + "]";
  return chosen;
}

Named<const void*> Step::symbol() {
  return usually<Named<const void*>>({{kernels::table, "table"}, {kernels::counter, "counter"}},
                                     {{kernels::add, "add"}, {nullptr, "null"}});
}

Named<void*> Step::func() {
  if (one_in(6)) {
    const Out<cudaKernel_t> kernel;
    if (CALL(cudaGetKernel, kernel, Named{kernels::nothing, "nothing"})) return {*kernel, "kernel"};
  } else if (one_in(8)) {
    const Out<cudaFunction_t> function;
    if (CALL(cudaGetFuncBySymbol, function, Named{kernels::bounded, "bounded"}))
      return {*function, "function"};
  }
  return usually<Named<void*>>({{kernels::nothing, "nothing"}, {kernels::bounded, "bounded"}},
                               {{nullptr, "null"}});
}

Launch Step::launch() {
  const auto side = [&] { return usually({1U, 1U, 2U, 4U}, {0U, 65U, 2048U}); };
  const auto shared = usually<size_t>({0, 0, 512}, {60 << 10, 1 << 20});
  const Place values = place(Kind::device);
  const bool is_usable = values.block != nullptr && !values.is(Kind::pageable) && values.room >= 256 &&
                         reinterpret_cast<std::uintptr_t>(values.value) % sizeof(int) == 0;
  if (!is_usable || one_in(2)) return {func(), {side(), side()}, {side(), 1, side()}, shared};

  // A graph's node is given these again when its parameters are read back, so they stay.
  const int amount = static_cast<int>(number);
  auto** arguments = new void*[2]{kept(values.value), kept(amount)};
  return {{kernels::add, "add to " + values.name},
          pick({1U, 2U}),
          usually({1U, 32U}, {0U, 1025U}),
          shared,
          arguments,
          values};
}

Named<cudaMemLocation> Step::location() {
  return usually<Named<cudaMemLocation>>(
      {{first_device, "device0"}, {the_host, "host"}},
      {{{cudaMemLocationTypeDevice, 64}, "device64"}, {{cudaMemLocationTypeInvalid, 0}, "nowhere"}});
}

Place Step::place(Kind preferred, const Place* apart_from) {
  size_t index = slot(world.blocks);
  if (preferred != Kind::none && !one_in(3)) {
    for (size_t tried = 0; tried < world.blocks.size() && world.blocks[index].kind != preferred; ++tried) {
      index = (index + 1) % world.blocks.size();
    }
  }
  if (apart_from != nullptr && apart_from->block == &world.blocks[index])
    index = (index + 1) % world.blocks.size();

  const Block& block = world.blocks[index];
  const std::array nouns{"", "pageable", "registered", "pinned", "managed", "device", "pooled"};
  const auto start = handle(world.blocks, index, nouns[static_cast<size_t>(block.kind)]);
  if (start.value == nullptr) return {{nullptr, "null"}, nullptr, 4096};
  const size_t offset = usually<size_t>({0, 0, 0, 32}, {1, block.size - 4});
  return {{start.value + offset, start.name + "[" + text(block.size) + "]+" + text(offset)},
          &block,
          block.size - offset};
}

size_t Step::bytes(size_t room) {
  return usually<size_t>({room, room, std::min<size_t>(room, 4), std::min<size_t>(room, 100)}, {0, room + 1});
}

cudaMemcpyKind Step::direction(bool to_device, bool from_device) {
  if (one_in(5)) return static_cast<cudaMemcpyKind>(below(6));
  return one_in(3) ? cudaMemcpyDefault
                   : static_cast<cudaMemcpyKind>((from_device ? 2 : 0) + (to_device ? 1 : 0));
}

}  // namespace compat::program
