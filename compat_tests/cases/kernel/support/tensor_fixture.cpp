#include "compat_tests/cases/kernel/support/tensor_fixture.hpp"

#include <fmt/format.h>

#include <bit>

#include "compat_tests/cases/kernel/support/patterns.hpp"

namespace corpus {
namespace {

// A block's cells hold its shared memory before and after, then a spare map, then whether the phase ended.
constexpr std::size_t cell_words = TensorRig::shared_bytes / 8 + 32;

std::string move_cells(std::string_view label, std::string_view move) {
  return fmt::format(
      "mul.lo.u32 r, thread, 8; {0}: add.u32 s, area, r; cvt.u64.u32 x, r; add.u64 x, x, cells; {1} "
      "add.u32 r, r, 1024; setp.lt.u32 p, r, {2}; @p bra {0};\n",
      label, move, TensorRig::shared_bytes);
}

std::string kernel(unsigned number, const std::string& code) {
  const std::string meet = "barrier.cluster.arrive; barrier.cluster.wait;\n";
  std::string text = fmt::format(
      R"(.visible .entry form_{0}(.param .align 64 .b8 given_map[128], .param .align 4 .b8 place[36],
    .param .u32 size, .param .u64 cell_table) .reqnctapercluster 2 {{
.shared .align 128 .b8 own_map[128]; .shared .b64 barrier; .shared .align 16 .b8 memory[{1}];
.reg .pred p, q, leads; .reg .b16 h<3>, mask; .reg .b32 r, s, thread, area, box, bytes, c<5>;
.reg .b64 x, y, map, cells, spare_map;
mov.u32 thread, %tid.x; mov.u32 r, %ctaid.x; or.b32 s, r, thread; setp.eq.u32 leads, s, 0;
ld.param.u64 cells, [cell_table]; mad.wide.u32 cells, r, {2}, cells; add.u64 spare_map, cells, {3};
mov.u64 map, given_map; cvta.param.u64 map, map; ld.param.u32 bytes, [size]; mov.b16 mask, 3;
mov.u32 area, memory; add.u32 area, area, 1023; and.b32 area, area, -1024;
ld.param.u32 box, [place+32]; add.u32 box, box, area;
)",
      number, TensorRig::shared_bytes + 1024, 8 * cell_words, TensorRig::shared_bytes);
  for (unsigned axis = 0; axis < 5; ++axis)
    text += fmt::format("ld.param.b32 c{}, [place+{}]; ", axis, 4 * axis);
  for (unsigned axis = 0; axis < 3; ++axis)
    text += fmt::format("ld.param.b16 h{}, [place+{}]; ", axis, 20 + 4 * axis);
  text += move_cells("fill", "ld.global.b64 y, [x]; st.shared.b64 [s], y;") +
          "cvt.u64.u32 x, thread; add.u64 x, x, map; ld.u8 r, [x]; mov.u32 s, own_map; add.u32 s, s, thread; "
          "st.shared.u8 [s], r; setp.eq.u32 p, thread, 0; @p mbarrier.init.shared.b64 [barrier], 1; "
          "fence.mbarrier_init.release.cluster; fence.proxy.async;" +
          meet;
  if (code.find("whole_warp:") != std::string::npos)
    text += "setp.ge.u32 p, thread, 32; @p bra await; @!leads bra whole_warp; ";
  text += "@!leads bra await;\n" + code + "\nawait: ";
  if (code.find("[barrier]") != std::string::npos) {
    text += code.find("multicast") != std::string::npos ? "setp.eq.u32 p, thread, 0; @!p bra done; "
                                                        : "@!leads bra done; ";
    text += "mbarrier.arrive.expect_tx.shared.b64 x, [barrier], bytes; " +
            poll("mbarrier.test_wait.parity.shared.b64 p, [barrier], 0;") +
            "selp.b32 r, 1, 0, p; st.global.b32 [spare_map+128], r;\n";
  }
  return text + "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; done:" + meet +
         move_cells("empty", "ld.shared.b64 y, [s]; st.global.b64 [x], y;") + "}\n";
}

std::string kernels(const TensorRig::Forms& forms) {
  std::string text;
  for (unsigned number = 0; const auto& [name, code] : forms) text += kernel(number++, code);
  return ptx_module(text, hopper);
}

std::vector<Bits> repeated(const std::vector<Bits>& values, std::size_t count) {
  std::vector<Bits> all(count);
  for (std::size_t index = 0; index < count; ++index) all[index] = values[index % values.size()];
  return all;
}

}  // namespace

unsigned TensorShape::element_size() const {
  return std::array{1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4}.at(type);
}

std::vector<cuuint64_t> TensorShape::strides() const {
  std::vector<cuuint64_t> all{(sizes[0] * (interleave != 0 ? interleave : element_size()) + 63) / 32 * 32};
  for (std::size_t axis = 1; axis < sizes.size(); ++axis) all.push_back(all.back() * sizes[axis]);
  return all;
}

unsigned TensorShape::box_bytes() const {
  if (pixels != 0) return pixels * (interleave != 0 ? interleave : box[0] * element_size());
  // The channels have no steps.
  const std::size_t channels = interleave != 0 ? box.size() - 2 : 0;
  unsigned bytes = interleave != 0 ? interleave : box[0] * element_size();
  for (std::size_t axis = 0; axis < box.size(); ++axis)
    bytes *= axis == channels ? 1 : (box[axis] + steps[axis] - 1) / steps[axis];
  return bytes;
}

CUtensorMap TensorShape::encode(CUdeviceptr address) const {
  CUtensorMap map;
  auto* const first = reinterpret_cast<void*>(address);
  const auto layout = static_cast<CUtensorMapInterleave>(interleave / 16);
  const auto pattern = static_cast<CUtensorMapSwizzle>(std::bit_width(swizzle / 32));
  const auto fill = static_cast<CUtensorMapFloatOOBfill>(fills_with_nan);
  constexpr auto promotion = CU_TENSOR_MAP_L2_PROMOTION_NONE;
  PREPARE(pixels == 0
              ? cuTensorMapEncodeTiled(&map, type, sizes.size(), first, sizes.data(), strides().data(),
                                       box.data(), steps.data(), layout, pattern, promotion, fill)
              : cuTensorMapEncodeIm2col(&map, type, sizes.size(), first, sizes.data(), strides().data(),
                                        lower_corner.data(), upper_corner.data(), box[0], pixels,
                                        steps.data(), layout, pattern, promotion, fill));
  return map;
}

std::string TensorShape::text() const {
  std::string all = fmt::format("type {}, size {}, box {}, steps {}", static_cast<int>(type),
                                fmt::join(sizes, "x"), fmt::join(box, "x"), fmt::join(steps, "x"));
  if (pixels != 0)
    all += fmt::format(", {} pixels from {} to {}", pixels, fmt::join(lower_corner, " "),
                       fmt::join(upper_corner, " "));
  if (swizzle != 0) all += fmt::format(", swizzle {}", swizzle);
  if (interleave != 0) all += fmt::format(", interleave {}", interleave);
  return all + (fills_with_nan ? ", NaN" : "");
}

TensorRig::Forms TensorRig::copies(std::string_view pattern) {
  Forms forms;
  for (const std::string& form : expand(pattern)) {
    const auto has = [&](const char* part) { return form.find(part) != std::string::npos; };
    const unsigned axes = form[form.find("tensor.") + 7] - '0';
    const std::string tensor = fmt::format("[map, {}]", register_list("c", axes));
    const std::string shifts = has("im2col") ? ", " + register_list("h", axes - 2) : "";
    forms[form] = has("prefetch")     ? fmt::format("{} {}{};", form, tensor, shifts)
                  : has("bulk_group") ? fmt::format("{} {}, [box];", form, tensor)
                                      : fmt::format("{} [box], {}, [barrier]{}{};", form, tensor, shifts,
                                                    has("multicast") ? ", mask" : "");
  }
  return forms;
}

TensorRig::TensorRig(const Forms& forms) : module_{kernels(forms)} {
  for (const auto& [name, code] : forms) numbers_.emplace(name, numbers_.size());
}

TensorRig::Outcome TensorRig::run(const std::string& form, const TensorShape& shape, const BoxPlace& place,
                                  const std::vector<Bits>& in_tensor,
                                  const std::vector<Bits>& in_shared) const {
  constexpr std::size_t shared_words = shared_bytes / 8;
  const DeviceArray<Bits> tensor{repeated(in_tensor, shape.strides().back() / 8)};
  std::vector<Bits> block = repeated(in_shared, shared_words);
  block.resize(cell_words);
  const DeviceArray<Bits> cells{repeated(block, 2 * cell_words)};
  const CUresult result =
      module_.run(fmt::format("form_{}", numbers_.at(form)), {{2}, {128}}, shape.encode(tensor.address()),
                  place, shape.box_bytes(), cells.address());
  if (result != CUDA_SUCCESS) return {result};
  std::vector<Bits> shared = cells.read();
  const bool completed = shared[shared_words + 16] != 0;
  shared.erase(shared.begin() + shared_words, shared.begin() + cell_words);
  shared.resize(2 * shared_words);
  return {result, completed, tensor.read(), shared};
}

}  // namespace corpus
