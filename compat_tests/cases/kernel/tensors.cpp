// Tensor copies, of seeded random shapes. A digest of shared memory or of the tensor pins what each moved,
// and what it left alone.
#include <fmt/format.h>

#include <functional>

#include "compat_tests/cases/kernel/support/operands.hpp"
#include "compat_tests/cases/kernel/support/patterns.hpp"
#include "compat_tests/cases/kernel/support/tensor_fixture.hpp"
#include "compat_tests/harness/children.hpp"

using namespace corpus;

namespace {

std::string load(const auto& axes, std::string_view mode = "", std::string_view space = "cluster") {
  return fmt::format("cp.async.bulk.tensor.{}d.shared::{}.global{}.mbarrier::complete_tx::bytes", axes, space,
                     mode);
}

std::string store(const auto& axes, std::string_view mode = "") {
  return fmt::format("cp.async.bulk.tensor.{}d.global.shared::cta{}.bulk_group", axes, mode);
}

std::string reduce(const auto& axes, std::string_view update, std::string_view mode = "") {
  return fmt::format("cp.reduce.async.bulk.tensor.{}d.global.shared::cta.{}{}.bulk_group", axes, update,
                     mode);
}

// Each half of a word holds its own number, so that the details show where it came from.
std::vector<Bits> counting(unsigned first) {
  std::vector<Bits> words(8191);
  for (Bits half = first; Bits & word : words) {
    for (unsigned shift = 0; shift < 64; shift += 16) word |= half++ % 0x10000 << shift;
  }
  return words;
}

const std::vector<Bits> tensor_content = counting(1);
const std::vector<Bits> shared_content = counting(0x8000);

void observe(const TensorRig& rig, const std::string& form, const TensorShape& shape,
             const BoxPlace& place = {}, const std::vector<Bits>& in_tensor = tensor_content,
             const std::vector<Bits>& in_shared = shared_content) {
  std::string label =
      fmt::format("{} of {}, at {} to {}", form, shape.text(),
                  fmt::join(std::span{place.start}.first(shape.sizes.size()), " "), place.in_shared);
  if (shape.pixels != 0) label += fmt::format(", shifted by {}", fmt::join(place.shift, " "));
  const TensorRig::Outcome outcome = rig.run(form, shape, place, in_tensor, in_shared);
  if (outcome.result != CUDA_SUCCESS) return compat::observe(label, outcome.result);
  const bool stores = form.ends_with("bulk_group");
  observe_digest(
      label +
          (stores || form.find("prefetch") != std::string::npos || outcome.completed ? "" : ", incomplete"),
      stores ? outcome.tensor : outcome.shared);
}

// A tensor, and the rows of a box.
TensorShape random_rows(unsigned axes, Random& random) {
  TensorShape shape{static_cast<CUtensorMapDataType>(random.below(10)), std::vector<cuuint64_t>(axes), {0}};
  shape.swizzle = 16U << random.below(4) & ~16U;
  shape.box[0] = (shape.swizzle != 0 ? shape.swizzle : 16 * random.between(1, 6)) / shape.element_size();
  shape.sizes[0] = random.between(8, 200) / shape.element_size();
  shape.fills_with_nan = shape.type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16 && random.one_in(2);
  for (unsigned axis = 1; axis < axes; ++axis) {
    shape.sizes[axis] = random.between(3, 16 / static_cast<int>(axes) + 1);
    shape.steps[axis] = random.one_in(3) ? random.between(2, 3) : 1;
  }
  return shape;
}

BoxPlace random_place(const TensorShape& shape, int least, Random& random) {
  BoxPlace place{.in_shared = 128U * random.between(0, 9)};
  for (std::size_t axis = 0; axis < shape.sizes.size(); ++axis) place.start[axis] = random.between(least, 2);
  place.start[0] *= static_cast<int>(16 / shape.element_size());
  return place;
}

TensorShape random_tile(unsigned axes, Random& random) {
  TensorShape shape = random_rows(axes, random);
  for (unsigned axis = 1; axis < axes; ++axis)
    shape.box.push_back(random.between(1, 16 / static_cast<int>(axes)));
  return shape;
}

TensorShape random_pixels(unsigned axes, bool is_padded, Random& random) {
  TensorShape shape = random_rows(axes, random);
  shape.pixels = random.between(1, 60);
  for (unsigned axis = 2; axis < axes; ++axis) {
    shape.lower_corner.push_back(is_padded ? random.between(-2, 0) : 0);
    shape.upper_corner.push_back(is_padded ? random.between(-2, 1) : 0);
  }
  return shape;
}

// The operands of one type, packed.
std::vector<Bits> packed(const Column& values, unsigned bytes) {
  std::vector<Bits> words(values.size() * bytes / 8);
  for (std::size_t index = 0; index < values.size(); ++index)
    words[index * bytes / 8] |= values[index] << index * bytes % 8 * 8;
  return words;
}

// A row of edge values of the type, and more beyond the tensor's end.
void observe_values(const TensorRig& rig, const std::string& form, unsigned type) {
  constexpr std::array names{"u8",  "u16", "u32",  "s32", "u64", "s64", "f16",
                             "f32", "f64", "bf16", "f32", "f32", "f32"};
  const TensorShape shape{.type = static_cast<CUtensorMapDataType>(type),
                          .sizes = {240, 3},
                          .box = {256, 3},
                          .fills_with_nan = type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16};
  const std::vector<Column> operands = make_operands({names.at(type), names.at(type)});
  observe(rig, form, shape, {}, packed(operands[0], shape.element_size()),
          packed(operands[1], shape.element_size()));
}

// A fault spoils its process for good.
void observe_alone(const std::string& form, const std::function<void(const TensorRig&)>& step) {
  const std::string end = compat::in_child([&] { step(TensorRig{TensorRig::copies(form)}); });
  if (end != "exits") compat::record(form, end);
}

const TensorShape plain{.sizes = {24, 5}, .box = {8, 4}};

}  // namespace

COMPAT_CASE("tensor/tiles are loaded and stored with steps, swizzles and fill") {
  const std::string axes = "{1,2,3,4,5}";
  const std::string multicast = load(2, ".tile") + ".multicast::cluster";
  const TensorRig rig{
      TensorRig::copies(fmt::format("{{{},{},{},{},{},{}}}", load(axes), store(axes), load(2, "", "cta"),
                                    store(2, ".tile"), multicast, reduce(axes, "add", ".tile")))};
  Random random{"tiles"};
  for (unsigned count = 0; count < 60; ++count) {
    const TensorShape shape = random_tile(1 + count % 5, random);
    observe(rig, load(shape.sizes.size()), shape, random_place(shape, -2, random));
    observe(rig, store(shape.sizes.size()), shape, random_place(shape, 0, random));
  }
  for (const std::string& form : {load(2, "", "cta"), store(2, ".tile"), multicast})
    observe(rig, form, plain, {{4, 2}});
  for (unsigned rank = 1; rank <= 5; ++rank) {
    observe(rig, reduce(rank, "add", ".tile"),
            {.sizes = std::vector<cuuint64_t>(rank, 4), .box = std::vector<cuuint32_t>(rank, 4)});
  }
  for (unsigned type = 0; type <= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ; ++type) {
    observe_values(rig, load(2), type);
    observe_values(rig, store(2), type);
  }
}

COMPAT_CASE("tensor/im2col gathers and scatters the pixels between two corners") {
  const std::string axes = "{3,4,5}";
  const std::string_view outward = ".im2col_no_offs";
  const TensorRig rig{TensorRig::copies(fmt::format("{{{},{},{}}}", load(axes, ".im2col"),
                                                    store(axes, outward), reduce(axes, "xor", outward)))};
  Random random{"pixels"};
  for (unsigned count = 0; count < 36; ++count) {
    const TensorShape shape = random_pixels(3 + count % 3, true, random);
    BoxPlace place = random_place(shape, 0, random);
    for (std::size_t axis = 0; axis < shape.lower_corner.size(); ++axis) {
      place.start[1 + axis] = random.between(shape.lower_corner[axis], 0);
      place.shift[axis] = random.below(3);
    }
    observe(rig, load(shape.sizes.size(), ".im2col"), shape, place);
  }
  for (unsigned count = 0; count < 18; ++count) {
    const TensorShape shape = random_pixels(3 + count % 3, false, random);
    observe(rig, store(shape.sizes.size(), outward), shape, random_place(shape, 0, random));
  }
  observe(rig, reduce(3, "xor", outward),
          {.sizes = {8, 5, 2}, .box = {8}, .pixels = 7, .lower_corner = {0}, .upper_corner = {0}});
}

COMPAT_CASE("tensor/rows that are shorter than their swizzle, or have steps") {
  const TensorRig rig{TensorRig::copies(fmt::format("{{{},{},{}}}", load(2), store(2), load(3, ".im2col")))};
  for (const std::string& form : {load(2), store(2)}) {
    for (const auto& [swizzle, row] : {std::pair{32U, 4U}, {64, 4}, {64, 12}, {128, 8}, {128, 16}, {128, 20}})
      observe(rig, form, {.sizes = {40, 20}, .box = {row, 18}, .swizzle = swizzle}, {{4, 1}});
  }
  observe(rig, load(3, ".im2col"),
          {.sizes = {12, 9, 2},
           .box = {8},
           .swizzle = 128,
           .pixels = 14,
           .lower_corner = {0},
           .upper_corner = {0}});
  for (const std::string& form : {load(2), store(2)}) {
    for (const unsigned step : {2, 3})
      observe(rig, form, {.sizes = {40, 5}, .box = {24, 3}, .steps = {step, 1}}, {{4, 1}});
  }
}

COMPAT_CASE("tensor/interleaved tensors") {
  for (const unsigned interleave : {16, 32}) {
    const unsigned swizzle = interleave == 32 ? 32 : 0;
    const unsigned channels = interleave / 2;
    constexpr auto halves = CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    for (const std::string& form : {load(3), store(3), load(4)}) {
      observe_alone(form, [&](const TensorRig& rig) {
        TensorShape shape{halves, {20, 3, 4}, {8, 2, 3}, {1, 1, 1}, swizzle, interleave};
        if (form == load(4))
          shape = {halves, {9, 5, 3, 2}, {16, 3, 1, 2}, {2, 2, 1, 1}, swizzle, interleave, true};
        observe(rig, form, shape);
        observe(rig, form, shape, {{8, 1, 2}});
        observe(rig, form, shape, {{3, 0, 1}});
      });
    }
    observe_alone(load(3), [&](const TensorRig& rig) {
      observe(rig, load(3), {halves, {20, 3, 4}, {16, 1, 3}, {1, 1, 1}, 4 * interleave, interleave});
    });
    observe_alone(load(4, ".im2col"), [&](const TensorRig& rig) {
      observe(
          rig, load(4, ".im2col"),
          {halves, {5, 4, 3, 2}, {channels}, {1, 1, 1, 1}, swizzle, interleave, false, 30, {-1, 0}, {0, -1}},
          {{1, 1, 1, 0}, {1, 0}});
    });
  }
}

COMPAT_CASE("tensor/each reduction takes some of the data types") {
  const std::string updates = reduce(2, "{add,min,max,inc,dec,and,or,xor}");
  for (const std::string& form : expand(updates)) {
    for (unsigned type = 0; type <= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ; ++type)
      observe_alone(updates, [&](const TensorRig& rig) { observe_values(rig, form, type); });
  }
}

COMPAT_CASE("tensor/a kernel changes a map, field by field") {
  const auto changing = [](std::string_view changes) {
    std::string code;
    for (const std::string& change : split(changes, ';')) {
      const std::size_t space = change.find(' ');
      code += fmt::format(
          "tensormap.replace.tile.{}.shared::cta.b1024.b{} [own_map],{}; ", change.substr(0, space),
          change.starts_with("global_address") || change.starts_with("global_stride") ? 64 : 32,
          change.substr(space));
    }
    return code;
  };
  const std::string publish =
      "whole_warp: bar.warp.sync -1; "
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
      "[spare_map], [own_map], 128; @!leads bra await; ";
  const auto loading = [](std::string_view form, std::string_view coordinates = "{c0, c1}") {
    return fmt::format(
        "fence.proxy.tensormap::generic.acquire.gpu [spare_map], 128; prefetch.tensormap [spare_map]; "
        "{} [box], [spare_map, {}], [barrier];",
        form, coordinates);
  };
  TensorRig::Forms forms;
  for (const char* changes :
       {"global_dim 0, 10", "global_dim 1, 3", "global_stride 0, 48", "box_dim 0, 4;box_dim 1, 8",
        "box_dim 1, 8;element_stride 1, 2", "elemtype 1;box_dim 0, 16", "elemtype 7;fill_mode 1",
        "elemtype 8;fill_mode 1", "elemtype 9;box_dim 0, 4", "elemtype 10;box_dim 0, 16;fill_mode 1",
        "elemtype 11", "swizzle_mode 1", "interleave_layout 0", "global_address cells"})
    forms[changes] = changing(changes) + publish + loading(load(2));
  forms["rank 0"] = changing("rank 0;box_dim 0, 32") + publish + loading(load(1), "{c0}");
  std::string in_global;
  for (unsigned offset = 0; offset < 128; offset += 8)
    in_global += fmt::format("ld.b64 x, [map+{0}]; st.b64 [spare_map+{0}], x; ", offset);
  for (const std::string& scope : expand("{cta,cluster,gpu,sys}")) {
    forms["global_dim in global memory, at scope " + scope] =
        in_global + "tensormap.replace.tile.global_dim.global.b1024.b32 [spare_map], 0, 11; " +
        "tensormap.replace.tile.global_stride.global.b1024.b64 [spare_map], 0, 64; " +
        fmt::format("fence.proxy.tensormap::generic.release.{}; ", scope) + loading(load(2));
  }
  const TensorRig rig{forms};
  for (const auto& [name, code] : forms) observe(rig, name, plain, {{8, 2}});
}

COMPAT_CASE("tensor/a prefetch changes nothing") {
  const TensorRig rig{
      TensorRig::copies("cp.async.bulk.prefetch.tensor.{{1,2,3,4,5}d.L2.global,4d.L2.global.im2col}")};
  Random random{"prefetch"};
  for (unsigned axes = 1; axes <= 5; ++axes)
    observe(rig, fmt::format("cp.async.bulk.prefetch.tensor.{}d.L2.global", axes), random_tile(axes, random));
  observe(rig, "cp.async.bulk.prefetch.tensor.4d.L2.global.im2col", random_pixels(4, true, random));
}

COMPAT_CASE("faults/tensor copies that are misaligned, or do not suit their map") {
  const TensorShape cube{.sizes = {24, 5, 2}, .box = {8, 4, 1}};
  const TensorShape image{
      .sizes = {8, 5, 2}, .box = {8}, .pixels = 4, .lower_corner = {-1}, .upper_corner = {-1}};
  const std::string gather = load(3, ".im2col");
  const std::string scatter = store(3, ".im2col_no_offs");
  const std::vector<std::tuple<std::string, TensorShape, BoxPlace>> copies{
      {load(2), plain, {{1, 0}}},
      {store(2), plain, {{2, 0}}},
      {store(2), plain, {{-4, 0}}},
      {store(2), plain, {{0, -1}}},
      {store(2), plain, {{400, 400}}},
      {load(2), plain, {{-400, 400}}},
      {load(2), plain, {.in_shared = 64}},
      {store(2), plain, {.in_shared = 16}},
      {load(2), cube, {}},
      {load(3), plain, {}},
      {gather, cube, {}},
      {load(3), image, {}},
      {gather, image, {{0, -2, 0}}},
      {gather, image, {{0, 4, 0}}},
      {gather, image, {{0, 0, -1}}},
      {scatter, image, {}},
      {scatter, {.sizes = {8, 5, 2}, .box = {8}, .pixels = 9, .lower_corner = {0}, .upper_corner = {1}}, {}},
      {scatter,
       {.sizes = {8, 5, 2}, .box = {8}, .pixels = 9, .lower_corner = {1}, .upper_corner = {-1}},
       {{0, 1, 0}}},
      {reduce(2, "xor"), {.sizes = {6, 5}, .box = {8, 4}}, {}}};
  for (const auto& [form, shape, place] : copies)
    observe_alone(form, [&](const TensorRig& rig) { observe(rig, form, shape, place); });
}
