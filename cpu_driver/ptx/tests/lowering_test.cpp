// The order of blocks, and the packing of registers.
#include <doctest/doctest.h>

#include <numeric>

#include "cpu_driver/ptx/passes/block_order.hpp"
#include "cpu_driver/ptx/passes/register_packing.hpp"

using namespace opencudart::cpu::ptx;
using Blocks = std::vector<uint32_t>;

TEST_CASE("a join follows both arms, wherever the text put them, and dead blocks go") {
  FlowGraph graph{{3, 1}, {2}, {}, {2}, {2}};
  CHECK(order_blocks(graph) == Blocks{0, 1, 3, 2});
}

TEST_CASE("a loop's exit follows its whole body") {
  FlowGraph graph{{1}, {3, 2}, {}, {1}};
  CHECK(order_blocks(graph) == Blocks{0, 1, 3, 2});
  CHECK(graph.size() == 4);
}

TEST_CASE("several back edges are led through one block at the loop's end") {
  FlowGraph graph{{1}, {1, 2}, {1, 3}, {}};
  CHECK(order_blocks(graph) == Blocks{0, 1, 2, 4, 3});
  CHECK(graph == FlowGraph{{1}, {4, 2}, {4, 3}, {}, {1}});
}

TEST_CASE("a long chain needs no deep stack") {
  FlowGraph graph(300'000);
  for (uint32_t block = 1; block < graph.size(); ++block) graph[block - 1] = {block};
  Blocks expected(graph.size());
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(order_blocks(graph) == expected);
}

TEST_CASE("a chain of values takes two places, in its width's pool") {
  const FlowGraph graph{{}};
  const std::vector<Width> widths(1000, Width::wide);
  RegisterPacker packer{graph, widths};
  packer.begin_block(0);
  for (uint32_t reg = 0; reg < widths.size(); ++reg) {
    packer.begin_step();
    if (reg != 0) packer.read(reg - 1);
    packer.write(reg);
  }
  CHECK(packer.pack(1).pool_size == std::array<uint32_t, 3>{0, 0, 2});
}

TEST_CASE("a value that a loop reads keeps its place through the whole loop") {
  const FlowGraph graph{{1}, {1, 2}, {}};
  const std::vector<Width> widths(3, Width::word);
  RegisterPacker packer{graph, widths};
  packer.begin_block(0);
  packer.write(0);
  packer.begin_block(1);
  packer.read(0);
  packer.begin_step();
  packer.write(1);
  packer.begin_block(2);
  packer.write(2);
  const RegisterPacker::Packing packing = packer.pack(1);
  CHECK(packing.place[0] != packing.place[1]);
  CHECK(packing.pool_size[1] == 2);
}
