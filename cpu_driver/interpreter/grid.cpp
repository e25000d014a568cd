// Fills a launch's invariant rows, and decides which blocks each worker runs.
#include "cpu_driver/interpreter/grid.hpp"

#include <algorithm>
#include <cfenv>
#include <numeric>
#include <thread>

#include "cpu_driver/interpreter/cluster.hpp"
#include "cpu_driver/interpreter/interruption.hpp"
#include "cpu_driver/interpreter/special_registers.hpp"

namespace opencudart::cpu {
namespace {

std::atomic<uint64_t> last_grid_id{0};

const BankLayout& layout_of(const Code& code, Bank bank) { return code.banks[static_cast<size_t>(bank)]; }

void broadcast(std::byte* row, Width width, uint64_t value) {
  switch (width) {
    case Width::predicate: *reinterpret_cast<Mask*>(row) = value != 0 ? all_lanes : 0; break;
    case Width::word: std::fill_n(reinterpret_cast<Word*>(row), warp_size, static_cast<Word>(value)); break;
    case Width::wide: std::fill_n(reinterpret_cast<Wide*>(row), warp_size, value); break;
  }
}

// A thread inherits its maker's rounding, traps and flush-to-zero, which -ffast-math sets for a whole
// program.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
};

}  // namespace

// One worker's time on the grid. Blocks start in increasing order and a started one is never dropped, because
// a block may wait for an earlier one. Usually one is resident at a time; if it keeps polling, it may be
// waiting for a later one, so more are let in. The blocks of a cluster come and go as one.
class Grid::Shift {
 public:
  Shift(Grid& grid, unsigned workers) : grid_(grid), worker_{grid}, workers_(workers) {
    worker_.cancel_cluster = [this] { return take_next(); };
  }

  void run() {
    Interruption interruption;
    while (!grid_.has_stopped()) {
      if ((resident_ == 0 || grid_.launch.cooperative) && !admit() && resident_ == 0) return;
      worker_.regions.forget_stale();
      if (interruption.is_asked()) interruption.answer({clusters_.data(), resident_});
      if (!run_round()) std::this_thread::sleep_for(nap);
      if (polls_ < (grid_.launch.seed == 0 ? polls_before_giving_way : 64)) continue;
      polls_ = 0;
      if (resident_ < resident_limit()) admit();
      std::this_thread::yield();
    }
  }

 private:
  static constexpr uint64_t polls_before_giving_way = 4096;
  static constexpr std::chrono::microseconds nap{10};

  bool run_round() {
    bool ran = false;
    for (size_t i = 0; i < resident_;) {
      const Block::Round round = clusters_[i]->run_round();
      ran |= round.ran;
      polls_ += round.polls;
      if (clusters_[i]->is_finished()) {
        std::swap(clusters_[i], clusters_[--resident_]);
        polls_ = 0;
      } else {
        ++i;
      }
    }
    return ran;
  }

  // As many as the device says it can hold at once.
  [[nodiscard]] size_t resident_limit() const {
    const size_t blocks =
        size_t{std::min(32U, 2048 / grid_.threads_per_block)} * grid_.launch.multiprocessors;
    return std::max<size_t>(blocks / grid_.blocks_per_cluster, 1);
  }

  bool admit() {
    const std::optional<Extent> index = take_next();
    if (!index) return false;
    if (resident_ == clusters_.size()) clusters_.push_back(std::make_unique<Cluster>(worker_));
    clusters_[resident_++]->start(*index);
    return true;
  }

  std::optional<Extent> take_next() {
    if (claimed_ == 0 && !claim()) return std::nullopt;
    const Extent index = grid_.launch.seed == 0 ? next_ : index_within(grid_.clusters, shuffled(number_++));
    --claimed_;
    for (size_t axis = 0; axis < next_.size() && ++next_[axis] == grid_.clusters[axis]; ++axis)
      next_[axis] = 0;
    return index;
  }

  // Several at a time spare the counter's cache line, but would make blocks that wait for one another run in
  // series.
  bool claim() {
    const uint64_t taken = grid_.next_cluster_.load(std::memory_order_relaxed);
    if (taken >= grid_.cluster_count) return false;
    const uint64_t fair_share = (grid_.cluster_count - taken) / (uint64_t{4} * workers_);
    const uint64_t count = grid_.code.polls ? 1 : std::clamp<uint64_t>(fair_share, 1, 64);
    const uint64_t first = grid_.next_cluster_.fetch_add(count, std::memory_order_relaxed);
    if (first >= grid_.cluster_count) return false;
    claimed_ = std::min(count, grid_.cluster_count - first);
    next_ = index_within(grid_.clusters, number_ = first);
    return true;
  }

  // Blocks that may wait for earlier ones change places only among a few, which are sure to be resident
  // together.
  [[nodiscard]] uint64_t shuffled(uint64_t number) const {
    const uint64_t window = grid_.code.polls ? std::min<size_t>(resident_limit(), 8) : grid_.cluster_count;
    const uint64_t first = number / window * window;
    const uint64_t count = std::min(window, grid_.cluster_count - first);
    std::minstd_rand random{grid_.launch.seed};
    uint64_t stride = random() % count;
    while (std::gcd(stride, count) != 1) ++stride;
    return first + static_cast<uint64_t>((__uint128_t{number - first} * stride + random()) % count);
  }

  Grid& grid_;
  Worker worker_;
  unsigned workers_;
  std::vector<std::unique_ptr<Cluster>> clusters_;  // The resident ones, then spares.
  size_t& resident_ = worker_.resident_clusters;
  Extent next_{};
  uint64_t number_ = 0;  // Of the next cluster, if they are shuffled.
  uint64_t claimed_ = 0;
  uint64_t polls_ = 0;
};

Grid::Grid(const Launch& described, const Code& decoded)
    : launch(described),
      code(decoded),
      threads_per_block(launch.block[0] * launch.block[1] * launch.block[2]),
      warps_per_block((threads_per_block + warp_size - 1) / warp_size),
      cluster(launch.cluster.value_or(Extent{1, 1, 1})),
      blocks_per_cluster(cluster[0] * cluster[1] * cluster[2]),
      clusters{launch.grid[0] / cluster[0], launch.grid[1] / cluster[1], launch.grid[2] / cluster[2]},
      cluster_count(uint64_t{clusters[0]} * clusters[1] * clusters[2]),
      shared_end(launch.dynamic_shared_bytes == 0 ? code.static_shared_end
                                                  : code.dynamic_shared_begin + launch.dynamic_shared_bytes),
      id(++last_grid_id),
      launch_bank_(filled(layout_of(code, Bank::launch))),
      warp_banks_(size_t{layout_of(code, Bank::warp).size} * warps_per_block) {
  if (code.callees != nullptr) {
    instance_bank_ = launch.instance->bank([&] { return filled(layout_of(*code.callees, Bank::instance)); });
  }
  for (const auto& [offset, invariant] : layout_of(code, Bank::warp).rows) {
    for (unsigned thread = 0; thread < warps_per_block * warp_size; ++thread) {
      auto* row = reinterpret_cast<Word*>(warp_bank(thread / warp_size) + offset);
      row[thread % warp_size] =
          invariant.special->value({.grid = *this, .axis = invariant.index, .thread = thread});
    }
  }
}

Buffer Grid::filled(const BankLayout& layout) const {
  Buffer bank{layout.size};
  for (const auto& [offset, invariant] : layout.rows)
    broadcast(bank.data() + offset, invariant.width, value_of(invariant));
  return bank;
}

uint64_t Grid::value_of(const Invariant& invariant) const {
  uint64_t bits = 0;
  const int spare_bits = 64 - 8 * invariant.size;
  switch (invariant.kind) {
    using enum Invariant::Kind;
    case literal: break;
    case variable: return launch.instance->address_of(invariant.index) + invariant.value;
    case dynamic_shared: return code.dynamic_shared_begin + invariant.value;
    case special: return invariant.special->value({.grid = *this, .axis = invariant.index});
    case parameter:
    case signed_parameter:
      std::memcpy(&bits, &launch.parameters[invariant.index], invariant.size);
      return invariant.kind == parameter ? bits : static_cast<int64_t>(bits << spare_bits) >> spare_bits;
  }
  return invariant.value;
}

std::byte* Grid::warp_bank(unsigned warp) const {
  return warp_banks_.data() + size_t{warp} * layout_of(code, Bank::warp).size;
}

void Grid::fill_block_bank(std::byte* bank, const Extent& block) const {
  for (const auto& [offset, invariant] : layout_of(code, Bank::block).rows) {
    broadcast(bank + offset, invariant.width,
              invariant.special->value({.grid = *this, .axis = invariant.index, .block = block}));
  }
}

Extent index_within(const Extent& size, uint64_t number) {
  return {static_cast<uint32_t>(number % size[0]), static_cast<uint32_t>(number / size[0] % size[1]),
          static_cast<uint32_t>(number / size[0] / size[1])};
}

Extent Grid::thread_index(unsigned thread) const { return index_within(launch.block, thread); }

void Grid::work(unsigned workers) noexcept {
  const DefaultFloatingPoint environment;
  try {
    Shift{*this, workers}.run();
    if (has_stopped()) stop({CUDA_ERROR_LAUNCH_FAILED});
  } catch (Fault& fault) {
    stop(std::move(fault));
  } catch (const std::bad_alloc&) {
    stop({CUDA_ERROR_LAUNCH_FAILED, {.headline = "out of memory"}});  // It is short enough to need none.
  }
}

bool Grid::has_stopped() const {
  return stopped_.load(std::memory_order_relaxed) ||
         (launch.abandon != nullptr && launch.abandon->load(std::memory_order_relaxed));
}

void Grid::stop(Fault fault) {
  const std::scoped_lock lock{mutex_};
  if (stopped_.exchange(true)) return;
  result_.status = fault.status;
  result_.assertions = std::move(fault.assertions);
  try {
    if (!fault.finding.headline.empty()) result_.findings.push_back(std::move(fault.finding));
  } catch (const std::bad_alloc&) {
    return;  // The status must do without its report.
  }
}

void Grid::print(std::string_view text) const {
  const std::scoped_lock lock{mutex_};
  std::string& output = result_.output;
  output += text;
  if (output.size() / 2 > launch.printf_bytes) output.erase(0, output.size() - launch.printf_bytes - 1);
}

void Grid::warn(findings::Finding finding) const {
  const std::scoped_lock lock{mutex_};
  result_.findings.push_back(std::move(finding));
}

LaunchResult Grid::take_result() {
  std::string& output = result_.output;
  if (output.size() > launch.printf_bytes) {  // Whole lines are lost, where there are lines.
    const size_t excess = output.size() - launch.printf_bytes;
    const size_t line_end = output.find('\n', excess - 1);
    output.erase(0, line_end >= output.size() - 1 ? excess : line_end + 1);
  }
  result_.children = device_runtime.take_children();
  return std::move(result_);
}

}  // namespace opencudart::cpu
