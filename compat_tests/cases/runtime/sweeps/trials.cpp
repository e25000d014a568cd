// The trials that every row of calls.hpp goes through.
#include <algorithm>

#include "compat_tests/cases/runtime/sweeps/calls.hpp"
#include "compat_tests/harness/children.hpp"

namespace compat {
namespace {

std::vector<std::function<void()>> to_undo;

void tidy_up() {
  for (const auto& undo : std::exchange(to_undo, {})) undo();
  PREPARE(cudaDeviceSynchronize());
  cudaGetLastError();
}

// The call's result, and the last error if that is not the same.
std::string answer(const BoundCall& call, Mutation mutation = {}) {
  cudaGetLastError();
  const cudaError_t result = call(mutation);
  const cudaError_t last = cudaGetLastError();
  return last == result ? text(result) : words(result, "with last error", last);
}

// What a capture of the stream made of the call.
std::string captured(cudaStream_t stream, const BoundCall& call, Mutation mutation = {}) {
  PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const std::string result = answer(call, mutation);
  cudaGraph_t graph = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream, &graph);
  if (ended != cudaSuccess) return words(result, "and the capture ends in", ended);
  const size_t nodes = node_count(graph);
  PREPARE(cudaGraphDestroy(graph));
  return words(result, "and the graph's node count is", nodes);
}

template <typename Trial>
void try_each(const std::vector<Row>& rows, const char* name, Trial trial) {
  survive_each(
      rows.size(), [&](size_t i) { return words(rows[i].name, name); },
      [&](size_t i) {
        std::string result = trial(rows[i]);
        tidy_up();
        return result;
      });
}

// A call that binds a context to a new thread is one that would have created it.
std::string on_a_new_thread(const Row& row, Mutation mutation) {
  PREPARE(cudaSetDevice(0));
  const BoundCall call = row.bind();
  std::string result;
  on_new_thread([&] {
    result = answer(call, mutation);
    if (current_context() == nullptr) result += " and no context is bound";
  });
  return result;
}

template <typename Trial>
void try_each_argument(const std::vector<Row>& rows, int first, Trial trial) {
  std::vector<std::pair<const Row*, int>> trials;
  for (const Row& row : rows) {
    for (int index = first; index < std::ssize(row.arguments); ++index) {
      if (index < 0 || !row.arguments[index].starts_with("fixed(")) trials.emplace_back(&row, index);
    }
  }
  survive_each(
      trials.size(),
      [&](size_t i) {
        const auto [row, index] = trials[i];
        return index < 0 ? std::string{row->name} : words(row->name, "with bad argument", index + 1);
      },
      [&](size_t i) {
        std::string result = trial(*trials[i].first, Mutation{.spoiled = trials[i].second});
        tidy_up();
        return result;
      });
}

void call_during_capture(const std::vector<Row>& rows) {
  try_each(rows, "during a capture", [](const Row& row) { return captured(the_stream(), row.bind()); });
}

// Only a twin that takes null for the thread's own stream lands in a capture of that stream.
void call_twins(std::vector<Row> rows) {
  const auto twin_of = [](const Row& row) {
    void* twin = runtime_symbol(std::string{row.symbol} + "_ptsz");
    return twin != nullptr ? twin : runtime_symbol(std::string{row.symbol} + "_ptds");
  };
  std::erase_if(rows, [&](const Row& row) { return twin_of(row) == nullptr; });
  try_each(rows, "as its twin", [&](const Row& row) {
    afterwards([] { cudaStreamEndCapture(cudaStreamPerThread, kept<cudaGraph_t>()); });
    return answer(row.bind(), {.function = twin_of(row)});
  });
  try_each(rows, "as its twin, during a capture", [&](const Row& row) {
    return captured(cudaStreamPerThread, row.bind(), {.function = twin_of(row)});
  });
}

}  // namespace

void spoil_each_argument(const std::vector<Row>& rows) {
  try_each_argument(rows, Mutation{}.spoiled,
                    [](const Row& row, Mutation mutation) { return answer(row.bind(), mutation); });
}

void look_for_side_effects(const std::vector<Row>& rows) {
  try_each_argument(rows, 0, on_a_new_thread);
  try_each(rows, "with an error unread, leaves", [](const Row& row) {
    const BoundCall call = row.bind();
    cudaSetDevice(-1);
    call({});
    return text(cudaGetLastError());
  });
}

void spoil_during_capture(const std::vector<Row>& rows) {
  try_each_argument(rows, 0, [](const Row& row, Mutation mutation) {
    return captured(the_stream(), row.bind(), mutation);
  });
}

void call_after_a_fault(const std::vector<Row>& rows) {
  std::vector<BoundCall> calls(rows.size());
  std::ranges::transform(rows, calls.begin(), [](const Row& row) { return row.bind(); });
  fault_the_device();
  for (size_t i = 0; i < rows.size(); ++i) observe(rows[i].name, answer(calls[i]));
}

void try_in_other_states(const std::vector<Row>& rows) {
  try_each(rows, "on a new thread", [](const Row& row) { return on_a_new_thread(row, {}); });
  call_during_capture(rows);
  call_twins(rows);
}

void call_with_zeros(const std::vector<Row>& rows) {
  survive_each(
      rows.size(), [&](size_t i) { return rows[i].name; },
      [&](size_t i) { return text(rows[i].call_with_zeros()); });
}

cudaStream_t the_stream() {
  static cudaStream_t stream = a_stream();
  return stream;
}

cudaStream_t a_spare_stream() {
  cudaStream_t stream = a_stream();
  afterwards([=] { cudaStreamEndCapture(stream, kept<cudaGraph_t>()); });
  return stream;
}

cudaStream_t a_capturing_stream() {
  cudaStream_t stream = a_spare_stream();
  PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  return stream;
}

void afterwards(std::function<void()> undo) { to_undo.push_back(std::move(undo)); }

void declare_sweep() {
  static bool declared = false;
  if (!std::exchange(declared, true)) std::puts("# sweep");
}

std::vector<std::string> split_arguments(std::string_view text) {
  std::vector<std::string> arguments(text.empty() ? 0 : 1);
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '(' || c == '{') - static_cast<int>(c == ')' || c == '}');
    if (c == ',' && depth == 0) {
      arguments.emplace_back();
    } else if (c != ' ') {
      arguments.back() += c;
    }
  }
  return arguments;
}

}  // namespace compat
