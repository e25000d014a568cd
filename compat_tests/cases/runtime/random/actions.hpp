// What a step of a random program can do. Each action makes a call or a few.
#pragma once

#include "compat_tests/cases/runtime/random/step.hpp"

namespace compat::program {

using Action = void (*)(Step& step);
using Actions = std::vector<Action>;

// Each fills a slot, releasing what was in it.
void replace_block(Step& step);
void replace_array(Step& step);
void replace_pool(Step& step);
void replace_stream(Step& step);
void replace_event(Step& step);
void replace_graph(Step& step);

extern const Actions memory_actions;
extern const Actions transfer_actions;  // These and the next put work in streams.
extern const Actions work_actions;
extern const Actions query_actions;
extern const Actions graph_actions;

void begin_capture(Step& step);
void end_capture(Step& step);
void run_graph(Step& step);

// Ends every capture and destroys every graph, so that what they used can be released.
void drop_graphs(Step& step);

// A 3D copy between any two of the program's blocks and arrays.
struct Volume : In<cudaMemcpy3DParms> {
  Place to;
  ChosenArray to_array;
};

Volume volume(Step& step);

}  // namespace compat::program
