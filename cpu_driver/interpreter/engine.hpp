// Another way to run a block's ops, which takes and leaves each warp in the state that the interpreter keeps.
#pragma once

#include <memory>

namespace opencudart::cpu {

class Block;
class Warp;

// It serves one place for blocks, and is not used while that has observers. Both calls may throw Fault.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  // Runs the block's rounds for as long as they need no scheduler. False if it has stopped inside one, whose
  // rest is for the scheduler, or has run nothing.
  virtual bool run_in_lockstep() = 0;

  // Runs the warp's active lanes until they stop.
  virtual void run(Warp& warp) = 0;
};

// It may answer null.
using EngineMaker = std::unique_ptr<Engine> (*)(Block& block);

}  // namespace opencudart::cpu
