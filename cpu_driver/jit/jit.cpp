#include "cpu_driver/jit/jit.hpp"

#include "base/settings/settings.hpp"
#include "cpu_driver/jit/compiler.hpp"
#include "cpu_driver/jit/runner.hpp"

namespace opencudart::cpu::jit {
namespace {

std::unique_ptr<Engine> make_runner(Block& block, bool is_eager) {
  if (compiler_is_missing()) return nullptr;
  const Grid& grid = block.worker().grid;
  const Code& code = grid.code;
  std::call_once(code.engine_has_seen, [&] {
    code.engine_state = std::make_shared<KernelProfile>(code, grid.launch.instance->weak_program(), is_eager);
  });
  return std::make_unique<Runner>(block, *static_cast<KernelProfile*>(code.engine_state.get()));
}

}  // namespace

std::unique_ptr<Engine> make_tiered_engine(Block& block) { return make_runner(block, /*is_eager=*/false); }
std::unique_ptr<Engine> make_eager_engine(Block& block) { return make_runner(block, /*is_eager=*/true); }

EngineMaker chosen_engine() {
  using enum settings::EngineName::Value;
  static const auto chosen = settings::read(settings::cpu_engine).value_or(tiered);
  return chosen == tiered ? make_tiered_engine : chosen == compiler ? make_eager_engine : nullptr;
}

}  // namespace opencudart::cpu::jit
