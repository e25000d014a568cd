// A stream: a chain of tasks, tied to the legacy default stream unless it is non-blocking.
#pragma once

#include <set>

#include "cpu_driver/context/green_context.hpp"
#include "cpu_driver/modules/launch_attributes.hpp"

namespace opencudart::cpu {

// Nodes for a new node to follow, each with the data of its edge. Two arrays, as the API hands them out.
struct Dependencies {
  std::vector<CUgraphNode> nodes;
  std::vector<CUgraphEdgeData> edges;
  std::set<CUgraphNode> index;  // Of the first nodes. Only merge() needs it, and brings it up to date.

  // Leaves out nodes that are here already.
  void merge(const Dependencies& more);
};

// Two marks in a stream's work, a full queue apart.
struct Backlog {
  TaskPtr older_mark;
  TaskPtr newer_mark;
  std::size_t since_mark = 0;
};

struct Stream : HandleOwner<CUstream> {
  static constexpr const char* noun = "stream";

  const std::uint64_t id = next_id();
  ContextPtr context;
  GreenContextPtr green;  // If it is one of those.
  unsigned flags = 0;
  LaunchAttributes attributes;
  TaskPtr tail;
  Backlog backlog;

  std::shared_ptr<Capture> capture;
  Dependencies frontier;  // While it is captured.

  // Those that its default stream is ordered with.
  [[nodiscard]] StreamSet& set() const { return green ? static_cast<StreamSet&>(*green) : *context; }
  [[nodiscard]] bool is_legacy() const { return set().legacy_stream.get() == this; }
  [[nodiscard]] bool is_blocking() const { return (flags & CU_STREAM_NON_BLOCKING) == 0; }
};

using StreamPtr = std::shared_ptr<Stream>;

// The handle is not published: default streams have none.
StreamPtr create_stream(const ContextPtr& context, unsigned flags, int priority,
                        GreenContextPtr green = nullptr);
// Work that is already in the stream still runs.
void destroy_stream(Stream& stream);

// The stream that a handle names, default streams included, if its context can take work.
StreamPtr find_stream(CUstream handle);

// What the stream's next task must follow.
Tasks predecessors(const Stream& stream);

// Adds a task, which also follows `also`. The stream is not being captured.
TaskPtr enqueue(Stream& stream, Job job = {}, const Tasks& also = {});
// Counts the stream's last task as `tasks` more, for the memory that it holds while it is queued.
void count_backlog(Stream& stream, std::size_t tasks);

// Holds back a program that submits far faster than its work runs, as a GPU's full queue does. Another
// stream's backlog does not count: it may be waiting for this very work. Gives up the lock while it waits.
void wait_for_room(CUstream handle);

}  // namespace opencudart::cpu
