// Actions that copy and set memory. Each is followed by a digest of what it should have changed.
#include "compat_tests/cases/runtime/random/actions.hpp"

// The blocking call, or the one in a stream. A capture takes only the latter.
#define EITHER(function, ...)                                                  \
  (step.one_in(step.captures().empty() ? 2 : 10) ? CALL(function, __VA_ARGS__) \
                                                 : CALL(function##Async, __VA_ARGS__, step.stream()))

namespace compat::program {
namespace {

// Together, these never reach further than a block's slack.
size_t pitch(Step& step) { return step.usually<size_t>({128, 128, 256}, {0, 20}); }
size_t width(Step& step) { return step.usually<size_t>({16, 16, 32, 64}, {0, 3, 200}); }
size_t height(Step& step) { return step.usually<size_t>({1, 1, 2, 4}, {0, 12}); }
size_t column(Step& step) { return step.usually<size_t>({0, 0, 16}, {1, 500}); }
size_t row(Step& step) { return step.usually<size_t>({0, 0, 0, 1}, {10}); }
size_t run(Step& step) { return step.usually<size_t>({16, 32, 64, 160}, {0, 3, 8000}); }

struct Ends {
  explicit Ends(Step& step)
      : to{step.place()},
        from{step.place(Kind::none, &to)},
        kind{step.direction(on_device(to), on_device(from))} {}

  Place to;
  Place from;
  cudaMemcpyKind kind;
};

void copy(Step& step) {
  const auto [to, from, kind] = Ends{step};
  EITHER(cudaMemcpy, to, from, step.bytes(std::min(to.room, from.room)), kind);
  to.note_contents();
}

void copy_rows(Step& step) {
  const auto [to, from, kind] = Ends{step};
  EITHER(cudaMemcpy2D, to, pitch(step), from, pitch(step), width(step), height(step), kind);
  to.note_contents();
}

void copy_volume(Step& step) {
  const Volume it = volume(step);
  EITHER(cudaMemcpy3D, it);
  it.to.note_contents();
  it.to_array.note_contents();
}

void copy_to_peer(Step& step) {
  const Place to = step.place(Kind::device);
  const Place from = step.place(Kind::device, &to);
  if (world.own_context != nullptr) return;  // It would be a copy in the primary context.
  EITHER(cudaMemcpyPeer, to, step.device(), from, step.device(), step.bytes(std::min(to.room, from.room)));
  to.note_contents();
}

// NVIDIA's takes an offset past the variable on trust in a stream, and may then crash or corrupt its
// neighbour.
void copy_with_a_symbol(Step& step) {
  const Place place = step.place();
  const auto symbol = step.symbol();
  const size_t count = std::min(place.room, step.usually<size_t>({4, 4, 8}, {0, 20}));
  const size_t offset = step.usually<size_t>({0, 0, 0, 4}, {1, 17});
  const bool starts_inside = offset < (symbol.value == kernels::table ? 4 : 1) * sizeof(int);
  if (step.one_in(2)) {
    const cudaMemcpyKind kind = step.direction(true, on_device(place));
    starts_inside ? EITHER(cudaMemcpyToSymbol, symbol, place, count, offset, kind)
                  : CALL(cudaMemcpyToSymbol, symbol, place, count, offset, kind);
  } else {
    const cudaMemcpyKind kind = step.direction(on_device(place), true);
    starts_inside ? EITHER(cudaMemcpyFromSymbol, place, symbol, count, offset, kind)
                  : CALL(cudaMemcpyFromSymbol, place, symbol, count, offset, kind);
    place.note_contents();
  }
}

// With an array, NVIDIA's crashes on a pitch of 0.
size_t pitch_beside_array(Step& step) { return std::max<size_t>(pitch(step), 1); }

void copy_to_array(Step& step) {
  const ChosenArray to = step.array();
  const Place from = step.place();
  const cudaMemcpyKind kind = step.direction(true, on_device(from));
  if (step.one_in(3)) {
    EITHER(cudaMemcpyToArray, to, column(step), row(step), from, run(step), kind);
  } else {
    EITHER(cudaMemcpy2DToArray, to, column(step), row(step), from, pitch_beside_array(step), width(step),
           height(step), kind);
  }
  to.note_contents();
}

void copy_from_array(Step& step) {
  const Place to = step.place();
  const cudaMemcpyKind kind = step.direction(on_device(to), true);
  if (step.one_in(3)) {
    EITHER(cudaMemcpyFromArray, to, step.array(), column(step), row(step), run(step), kind);
  } else {
    EITHER(cudaMemcpy2DFromArray, to, pitch_beside_array(step), step.array(), column(step), row(step),
           width(step), height(step), kind);
  }
  to.note_contents();
}

void copy_between_arrays(Step& step) {
  const ChosenArray to = step.array();
  const ChosenArray from = step.array(&to);
  const cudaMemcpyKind kind = step.direction(true, true);
  if (step.one_in(2)) {
    CALL(cudaMemcpyArrayToArray, to, column(step), row(step), from, column(step), row(step), run(step), kind);
  } else {
    CALL(cudaMemcpy2DArrayToArray, to, column(step), row(step), from, column(step), row(step), width(step),
         height(step), kind);
  }
  to.note_contents();
}

void set(Step& step) {
  const Place to = step.place(Kind::device);
  const int value = step.pick({0, 7, -1, 0x1234});
  if (step.one_in(2)) {
    EITHER(cudaMemset, to, value, step.bytes(to.room));
  } else if (step.one_in(2)) {
    EITHER(cudaMemset2D, to, pitch(step), value, width(step), height(step));
  } else {
    const cudaPitchedPtr rows{to, pitch(step), 0, step.usually<size_t>({4, 4, 6}, {0, 1})};
    // Each slice is set alone, so one that starts past the block could land in its neighbour.
    const size_t most = (to.room - 1) / std::max<size_t>(rows.pitch * rows.ysize, 1) + 1;
    EITHER(cudaMemset3D, Named{rows, words(to.name, rows.pitch, rows.ysize)}, value,
           cudaExtent{width(step), height(step), std::min(most, step.usually<size_t>({1, 2}, {0, 3}))});
  }
  to.note_contents();
}

void place_managed_memory(Step& step) {
  const Place place = step.place(Kind::managed);
  if (place.is(Kind::pageable) || place.is(Kind::registered))
    return;  // Whether these move is the host's affair.
  if (step.one_in(3)) {
    CALL(cudaStreamAttachMemAsync, step.stream(), place, step.usually<size_t>({0}, {4}),
         step.usually({1U, 2U, 4U}, {0U, 3U}));
  } else {
    CALL(cudaMemPrefetchAsync, place, step.bytes(place.room), step.location(), step.usually({0U}, {1U}),
         step.stream());
  }
}

// In a capture, the memory is the graph's.
void use_scratch_memory(Step& step) {
  const auto stream = step.stream();
  const Out<void*> made;
  if (!CALL(cudaMallocAsync, made, step.usually<size_t>({4096}, {0}), stream)) return;
  CALL(cudaMemsetAsync, Named{*made, "scratch"}, 1, 4096, stream);
  CALL(cudaFreeAsync, Named{*made, "scratch"}, stream);
}

}  // namespace

Volume volume(Step& step) {
  Volume it{};
  cudaMemcpy3DParms& copy = it.value;
  const auto end = [&](const Place& place, const ChosenArray& array, cudaPitchedPtr& memory, cudaPos& start) {
    if (step.one_in(3)) start = {step.below(3), step.below(2), step.below(2)};
    if (array.value != nullptr) return words(array.name, "at", start);
    memory = {place, pitch(step), 0, step.usually<size_t>({4, 4, 6}, {0, 1})};
    return words(place.name, memory.pitch, memory.ysize, "at", start);
  };
  if (step.one_in(3)) it.to_array = step.array();
  if (it.to_array.value == nullptr) it.to = step.place();
  const ChosenArray from_array = step.one_in(3) ? step.array(&it.to_array) : ChosenArray{};
  const Place from = from_array.value == nullptr ? step.place(Kind::none, &it.to) : Place{};
  copy.dstArray = it.to_array;
  copy.srcArray = from_array;
  copy.extent = {step.usually<size_t>({4, 8}, {0, 30}), height(step),
                 step.usually<size_t>({1, 1, 2}, {0, 4})};
  copy.kind = step.direction(copy.dstArray != nullptr || on_device(it.to),
                             copy.srcArray != nullptr || on_device(from));
  it.name = "to " + end(it.to, it.to_array, copy.dstPtr, copy.dstPos);
  it.name += " from " + end(from, from_array, copy.srcPtr, copy.srcPos);
  it.name += " " + words("extent", copy.extent, "kind", copy.kind);
  return it;
}

const Actions transfer_actions{copy,
                               copy,
                               copy,
                               copy_rows,
                               copy_volume,
                               copy_to_peer,
                               copy_with_a_symbol,
                               copy_to_array,
                               copy_from_array,
                               copy_between_arrays,
                               set,
                               set,
                               place_managed_memory,
                               use_scratch_memory};

}  // namespace compat::program
