#include "cpu_driver/interpreter/builtins/device_library.hpp"

#include <algorithm>

namespace opencudart::cpu {
namespace {

constexpr std::string_view transfer_text = R"(.version 6.0 .target sm_50 .address_size 64
.entry device_runtime_transfer(.param .u64 rows[7]) {
  .reg .b64 to, to_pitch, from, from_pitch, width, height, is_set, index, step, x, y, place;
  .reg .b32 a, b, c, value; .reg .pred p, copies;
  ld.param.u64 to, [rows]; ld.param.u64 to_pitch, [rows+8]; ld.param.u64 from, [rows+16];
  ld.param.u64 from_pitch, [rows+24]; ld.param.u64 width, [rows+32]; ld.param.u64 height, [rows+40];
  ld.param.u64 is_set, [rows+48]; setp.eq.u64 copies, is_set, 0; cvt.u32.u64 value, from;
  mov.u32 a, %ctaid.x; mov.u32 b, %ntid.x; mov.u32 c, %tid.x; mad.lo.u32 a, a, b, c; cvt.u64.u32 index, a;
  mov.u32 a, %nctaid.x; mul.wide.u32 step, a, b;
next:
  div.u64 y, index, width; rem.u64 x, index, width; setp.ge.u64 p, y, height; @p ret;
  mad.lo.u64 place, y, from_pitch, from; add.u64 place, place, x; @copies ld.global.u8 value, [place];
  mad.lo.u64 place, y, to_pitch, to; add.u64 place, place, x; st.global.u8 [place], value;
  add.u64 index, index, step; bra next;
})";

// A handle is the address of the launch's workspace. Together the blocks add 2^31 to its second word, whose
// top bit therefore changes when the last arrives.
constexpr std::string_view grid_text = R"(.version 6.0 .target sm_70 .address_size 64
.weak .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope) {
  .reg .b32 high, low; .reg .b64 whole;
  mov.u32 high, %envreg1; mov.u32 low, %envreg2; mov.b64 whole, {low, high}; st.param.b64 [handle], whole; ret;
}
.weak .func (.param .b32 error) cudaCGSynchronize(.param .b64 handle, .param .b32 flags) {
  .reg .b32 x, y, z, share, before, now; .reg .b64 workspace; .reg .pred p;
  ld.param.b64 workspace, [handle]; setp.eq.u64 p, workspace, 0; @p trap;
  barrier.sync 0;
  mov.u32 x, %tid.x; mov.u32 y, %tid.y; mov.u32 z, %tid.z; or.b32 x, x, y; or.b32 x, x, z;
  setp.ne.u32 p, x, 0; @p bra passed;
  mov.u32 x, %nctaid.x; mov.u32 y, %nctaid.y; mov.u32 z, %nctaid.z; mul.lo.u32 x, x, y; mul.lo.u32 x, x, z;
  sub.u32 share, 0x80000001, x;
  mov.u32 x, %ctaid.x; mov.u32 y, %ctaid.y; mov.u32 z, %ctaid.z; or.b32 x, x, y; or.b32 x, x, z;
  setp.ne.u32 p, x, 0; @p mov.u32 share, 1;
  atom.add.release.gpu.u32 before, [workspace+4], share;
again:
  ld.acquire.gpu.u32 now, [workspace+4]; xor.b32 now, now, before; setp.ge.s32 p, now, 0; @p bra again;
passed:
  barrier.sync 0; st.param.b32 [error], 0; ret;
})";

}  // namespace

ChildLaunch launch_for(const RowTransfer& transfer) {
  static const Instance& instance = *[] {
    const Image image{transfer_text.data(), transfer_text.size()};
    return new Instance{Program::load({&image, 1}, 90), [](const Variable&) { return Storage{}; }};
  }();
  const auto bytes = std::as_bytes(std::span{&transfer, 1});
  const auto blocks =
      static_cast<uint32_t>(std::clamp<uint64_t>(transfer.width * transfer.height / 4096, 1, 256));
  return {&instance, 0, {blocks, 1, 1}, {256, 1, 1}, 0, {bytes.begin(), bytes.end()}};
}

void add_grid_functions(std::vector<ptx::Module>& modules) {
  const auto declares_them = [](const ptx::Module& module) {
    return std::ranges::any_of(module.functions,
                               [](const ptx::Function& it) { return it.name.starts_with("cudaCG"); });
  };
  if (std::ranges::any_of(modules, declares_them))
    modules.push_back(ptx::parse_module(std::string{grid_text}));
}

}  // namespace opencudart::cpu
