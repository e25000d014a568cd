// The instructions that move fragments: wmma.load and wmma.store, ldmatrix, stmatrix and movmatrix.
#include "cpu_driver/interpreter/matrix/fragment.hpp"
#include "cpu_driver/interpreter/matrix/tile.hpp"

namespace opencudart::cpu {
namespace {

constexpr ir::Effect matrix_access{.kind = ir::Effect::Kind::matrix_access};

// wmma.load and wmma.store. The sources are the matrix's address, its stride in elements, and what is to be
// stored.
struct Transfer {
  const FragmentPlaces* places;
  bool by_columns;
  bool writes;

  // A line is a row, or a column of a matrix that is stored by columns.
  [[nodiscard]] unsigned lines() const {
    return by_columns ? places->fragment.columns() : places->fragment.rows();
  }
  [[nodiscard]] unsigned line_length() const {
    return by_columns ? places->fragment.rows() : places->fragment.columns();
  }
  [[nodiscard]] const Lanes<uint16_t>& indices(size_t element) const {
    return by_columns ? places->elements[element].by_columns : places->elements[element].by_rows;
  }
};

using Lines = std::array<std::byte*, 32>;

// A piece is an element, or all those of a register.
template <size_t bytes>
void move_pieces(Warp& warp, const Op& op, const Transfer& transfer, const Lines& lines) {
  constexpr size_t lane_stride = std::max(bytes, sizeof(Word));
  const FragmentPlaces& places = *transfer.places;
  const unsigned bits = places.bits;
  const int line_shift = std::countr_zero(transfer.line_length());
  const unsigned within_line = transfer.line_length() - 1;
  const bool writes = transfer.writes;
  for (size_t element = 0; element < places.elements.size(); element += 8 * bytes / bits) {
    const FragmentPlaces::Held& held = places.elements[element];
    const Row row = writes ? op.source(2 + held.register_number) : op.result(held.register_number);
    std::byte* const first = warp.row<std::byte>(row) + held.shift / 8;
    const Lanes<uint16_t>& indices = transfer.indices(element);
    for (const unsigned lane : LanesOf{warp.active}) {
      std::byte* own = first + lane * lane_stride;
      std::byte* stored = lines[indices[lane] >> line_shift] + (indices[lane] & within_line) * bits / 8;
      std::memcpy(writes ? stored : own, writes ? own : stored, bytes);
    }
  }
}

void transfer_matrix(Warp& warp, const Op& op) {
  const auto transfer = op.detail.as<Transfer>();
  const unsigned bits = transfer.places->bits;
  const unsigned leader = first_lane(warp.active);
  const Address start = warp.row<Wide>(op.source(0))[leader];
  const uint64_t stride_bytes = uint64_t{warp.row<Word>(op.source(1))[leader]} * bits / 8;

  const size_t line_bytes = transfer.line_length() * bits / 8;
  const size_t alignment = bits < 8 ? sizeof(Word) : bits / 8;

  std::array<std::byte, 1024> to_store{};  // 16 x 16 words.
  Lines lines{};
  for (unsigned line = 0; line < transfer.lines(); ++line) {
    lines[line] = transfer.writes
                      ? &to_store[line * line_bytes]
                      : locate_bytes(warp, leader, start + line * stride_bytes, line_bytes, alignment, false);
  }

  const bool are_adjacent = bits >= 32 || transfer.indices(1)[0] == transfer.indices(0)[0] + 1;
  const auto move = bits == 64     ? move_pieces<8>
                    : are_adjacent ? move_pieces<4>
                    : bits == 16   ? move_pieces<2>
                                   : move_pieces<1>;
  move(warp, op, transfer, lines);
  for (unsigned line = 0; transfer.writes && line < transfer.lines(); ++line)
    store_bytes(warp, leader, start + line * stride_bytes, {lines[line], line_bytes}, alignment);
}

void decode_transfer(Decoder& decoder) {
  const Fragment fragment = fragment_of(decoder, decoder.which({"a", "b"}, Role::sum), 0);
  const Transfer transfer{&FragmentPlaces::of(fragment), decoder.has("col"), decoder.has("store")};
  Values sources{decoder.generic_address(decoder.operand(transfer.writes ? 0 : 1), decoder.space()),
                 decoder.operand_count() > 2 ? decoder.source(2, Width::word)
                                             : decoder.literal(transfer.line_length(), Width::word)};
  Values results;
  if (transfer.writes) {
    const Values data = decoder.sources(decoder.operand(1), fragment.width(), fragment.registers());
    sources.insert(sources.end(), data.begin(), data.end());
  } else {
    results = decoder.results(decoder.operand(0), fragment.width(), fragment.registers());
  }
  decoder
      .emit_for_whole_warp(transfer.writes ? "store_matrix" : "load_matrix", transfer_matrix, results,
                           sources, transfer)
      .effect = matrix_access;
}

Tile tile_in(const Warp& warp, Row row) {
  Tile tile;
  std::memcpy(tile.data(), warp.row<Word>(row), sizeof tile);
  return tile;
}

void set_tile(Warp& warp, Row row, const Tile& tile) {
  const auto words = std::bit_cast<Lanes<Word>>(tile);
  for (const unsigned lane : LanesOf{warp.active}) warp.row<Word>(row)[lane] = words[lane];
}

// Each of eight consecutive lanes has the address of one of a tile's rows.
std::byte* tile_row(Warp& warp, const Op& op, unsigned tile, unsigned row) {
  const unsigned lane = 8 * tile + row;
  constexpr size_t bytes = sizeof(Tile::value_type);
  return locate_bytes(warp, lane, warp.row<Wide>(op.source(0))[lane], bytes, bytes, /*writes=*/false);
}

void load_tiles(Warp& warp, const Op& op) {
  for (unsigned index = 0; index < op.result_count; ++index) {
    Tile tile;
    for (unsigned row = 0; row < tile.size(); ++row) {
      std::memcpy(tile[row].data(), tile_row(warp, op, index, row), sizeof tile[row]);
    }
    set_tile(warp, op.result(index), transposed_if(op.detail.as<bool>(), tile));
  }
}

void store_tiles(Warp& warp, const Op& op) {
  const unsigned count = op.source_count - 2;  // Besides the addresses and the mask of the warp.
  for (unsigned index = 0; index < count; ++index) {
    const Tile tile = transposed_if(op.detail.as<bool>(), tile_in(warp, op.source(1 + index)));
    for (unsigned row = 0; row < tile.size(); ++row) {
      const unsigned lane = 8 * index + row;
      store_bytes(warp, lane, warp.row<Wide>(op.source(0))[lane], std::as_bytes(std::span{tile[row]}),
                  sizeof tile[row]);
    }
  }
}

void transpose_tile(Warp& warp, const Op& op) {
  set_tile(warp, op.result(), transposed_if(true, tile_in(warp, op.source())));
}

unsigned tile_count(const Decoder& decoder) { return 1U << decoder.which({"x1", "x2", "x4"}); }

void decode_tile_load(Decoder& decoder) {
  const Value addresses = decoder.generic_address(decoder.operand(1), decoder.space());
  decoder
      .emit_for_whole_warp("load_tiles", load_tiles,
                           decoder.results(decoder.operand(0), Width::word, tile_count(decoder)), {addresses},
                           decoder.has("trans"))
      .effect = matrix_access;
}

void decode_tile_store(Decoder& decoder) {
  Values sources = decoder.sources(decoder.operand(1), Width::word, tile_count(decoder));
  sources.insert(sources.begin(), decoder.generic_address(decoder.operand(0), decoder.space()));
  decoder.emit_for_whole_warp("store_tiles", store_tiles, {}, sources, decoder.has("trans")).effect =
      matrix_access;
}

void decode_transposition(Decoder& decoder) {
  decoder.emit_for_whole_warp("transpose_tile", transpose_tile, {decoder.result(0, Width::word)},
                              {decoder.source(1, Width::word)});
}

}  // namespace

void add_matrix_move_forms(FormTable& table) {
  const auto add_transfer = [&](const char* direction, const char* suffixes) {
    table.add(std::string{"wmma "} + direction + " sync aligned global|shared|shared::cta? " + suffixes,
              decode_transfer);
  };
  add_transfer("load a|b", "row|col m16n16k16|m32n8k16|m8n32k16 f16|bf16|s8|u8");
  add_transfer("load a|b", "row|col m16n16k8 tf32");
  add_transfer("load a|b", "row|col m8n8k4 f64");
  for (const char* direction : {"load a row", "load b col"}) {
    add_transfer(direction, "m8n8k32 s4|u4");
    add_transfer(direction, "m8n8k128 b1");
  }
  for (const char* direction : {"load c", "store d"}) {
    add_transfer(direction, "row|col m16n16k16|m32n8k16|m8n32k16 f16|f32|s32");
    add_transfer(direction, "row|col m16n16k8 f32");
    add_transfer(direction, "row|col m8n8k4 f64");
    add_transfer(direction, "row|col m8n8k32|m8n8k128 s32");
  }
  table.add("ldmatrix sync aligned m8n8 x1|x2|x4 trans? shared|shared::cta? b16", decode_tile_load);
  table.add("stmatrix sync aligned m8n8 x1|x2|x4 trans? shared|shared::cta? b16", decode_tile_store);
  table.add("movmatrix sync aligned m8n8 trans b16", decode_transposition);
}

}  // namespace opencudart::cpu
