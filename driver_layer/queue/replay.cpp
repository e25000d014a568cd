#include "driver_layer/queue/replay.hpp"

#include <algorithm>
#include <cstring>

#include "driver_layer/queue/launch.hpp"

namespace opencudart::queue {
namespace {

using namespace std::chrono_literals;

constexpr size_t executables_per_chain = 4;
constexpr size_t max_chains = 4096;
constexpr size_t trial_launches = 8;  // A graph's first launch also uploads it.
constexpr Clock::duration most_saved_up = 10ms;
constexpr Clock::duration slowest_launch = 10us;  // One that takes longer has waited for the device.
constexpr int share_for_new_graphs = 50;

bool is_same(const Entry& one, const Entry& other) {
  return one.grid == other.grid &&
         std::memcmp(one.arguments(), other.arguments(), one.call->argument_bytes) == 0;
}

}  // namespace

bool Replay::launch(Run run) {
  kernels_.resize(run.size());
  std::ranges::transform(run, kernels_.begin(), &Entry::call);
  if (chains_.size() == max_chains)
    std::erase_if(chains_, [](const auto& it) { return it.second.graph == nullptr; });
  const auto [place, is_new] = chains_.try_emplace(kernels_);
  Chain& chain = place->second;
  if (is_new || chain.is_given_up) return false;

  if (chain.executables.size() < executables_per_chain && budget_ > 0s) add_executable(chain, run);
  if (chain.executables.empty()) return false;

  const Clock::time_point start = Clock::now();
  Executable& executable = chain.executables[chain.uses++ % chain.executables.size()];
  if (!update(chain, executable, run) ||
      cu_.GraphLaunch(executable.handle, run.front()->call->signature.stream) != CUDA_SUCCESS) {
    give_up(chain);
    return false;
  }
  const Clock::duration gain = each_direct_ * static_cast<int>(run.size()) - (Clock::now() - start);
  budget_ = std::min(budget_ + gain, most_saved_up);
  if (chain.uses > executables_per_chain) chain.gain = std::min(chain.gain + gain, most_saved_up);
  chain.last_use = ++counts_.graph_launches;
  counts_.launches += run.size();
  if (chain.uses >= executables_per_chain + trial_launches && chain.gain < 0s) give_up(chain);
  return true;
}

void Replay::note_direct(size_t launches, Clock::duration time) {
  const Clock::duration each = std::min(time / static_cast<int>(launches), slowest_launch);
  each_direct_ += (each - each_direct_) / 8;
  budget_ = std::min(budget_ + time / share_for_new_graphs, most_saved_up);
}

void Replay::forget() {
  for (auto& [kernels, chain] : chains_) destroy(chain);
  chains_.clear();
}

// Its nodes start with the graph's arguments, which no entry is taken to have.
void Replay::add_executable(Chain& chain, Run run) {
  const Clock::time_point start = Clock::now();
  make_room(run.size(), chain);
  Executable executable{};
  for (const Entry* entry : run)
    executable.entries.resize(executable.entries.size() + entry->size / sizeof(Entry));
  chain.executables.reserve(executables_per_chain);
  if ((chain.graph != nullptr || build_graph(chain, run)) &&
      cu_.GraphInstantiateWithFlags(&executable.handle, chain.graph, 0) == CUDA_SUCCESS) {
    chain.executables.push_back(std::move(executable));
    nodes_ += run.size();
    ++counts_.graphs;
  } else {
    give_up(chain);
  }
  budget_ -= Clock::now() - start;
}

bool Replay::build_graph(Chain& chain, Run run) {
  chain.nodes.assign(run.size(), nullptr);
  if (cu_.GraphCreate(&chain.graph, 0) != CUDA_SUCCESS) return false;
  for (size_t index = 0; index < run.size(); ++index) {
    const CUgraphNode* previous = index != 0 ? &chain.nodes[index - 1] : nullptr;
    if (cu_.GraphAddKernelNode(&chain.nodes[index], chain.graph, previous, previous != nullptr ? 1 : 0,
                               &KernelNode{*run[index]}.parameters()) != CUDA_SUCCESS)
      return false;
  }
  return true;
}

bool Replay::update(const Chain& chain, Executable& executable, Run run) {
  Entry* held = executable.entries.data();
  const CUgraphNode* node = chain.nodes.data();
  for (const Entry* entry : run) {
    if (!is_same(*entry, *held)) {
      if (cu_.GraphExecKernelNodeSetParams(executable.handle, *node, &KernelNode{*entry}.parameters()) !=
          CUDA_SUCCESS)
        return false;
      std::memcpy(held, entry, entry->size);
    }
    const size_t slots = entry->size / sizeof(Entry);
    held += slots;
    ++node;
  }
  return true;
}

void Replay::make_room(size_t nodes, const Chain& spared) {
  while (nodes_ + nodes > max_nodes) {
    const auto age = [&](const auto& it) {
      return it.second.executables.empty() || &it.second == &spared ? SIZE_MAX : it.second.last_use;
    };
    destroy(std::ranges::min_element(chains_, {}, age)->second);
  }
}

// The driver keeps a graph that is still running until it has ended.
void Replay::destroy(Chain& chain) {
  for (const Executable& executable : chain.executables) cu_.GraphExecDestroy(executable.handle);
  if (chain.graph != nullptr) cu_.GraphDestroy(chain.graph);
  nodes_ -= chain.executables.size() * chain.nodes.size();
  chain = {};
}

void Replay::give_up(Chain& chain) {
  destroy(chain);
  chain.is_given_up = true;
}

}  // namespace opencudart::queue
