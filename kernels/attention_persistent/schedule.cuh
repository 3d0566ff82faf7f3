#pragma once

// The items of attention with as many queries as keys.
//
// A unit is 64 queries of one head. The units that share a head of K and V are lined up by their
// rows, so that the neighbours that make an item end at the same key if they can: they are the same
// rows of different heads. Heads are taken in sections whose K and V fit in L2 together. Through
// each section the items' lengths rise or fall, by turns, so that they change steadily from one
// item to the next, and the last items are the shortest.

#include <algorithm>
#include <tourney/family.cuh>

#include "kernels/attention_persistent/producers.cuh"

TOURNEY_EMBED_SOURCE(persistent_attention_schedule_source);

namespace attention_kernel::persistent {

template <int TileKeys>
struct schedule {
  static constexpr bool splits_keys = false;

  int items;
  unsigned streams;
  unsigned section_streams;
  unsigned stream_items;
  int stream_units;
  int item_units;
  unsigned group;  ///< Heads that share a stream.
  int length;
  bool causal;

  /// A stream's items are placed from the longest, so that only the shortest can lack units.
  [[nodiscard]] __host__ __device__ __forceinline__ item at(int position) const {
    unsigned const from_end = items - 1 - position;
    unsigned const section = from_end / (section_streams * stream_items);
    unsigned const first_stream = section * section_streams;
    unsigned const within = from_end - first_stream * stream_items;
    unsigned const count = min(section_streams, streams - first_stream);
    unsigned const rank = within / count;
    int const place = section % 2 == 0 ? stream_items - 1 - rank : rank;
    int const first_tile = last_key(unit_of(place, 0) / group * tile_queries) / TileKeys;
    return {static_cast<int>(first_stream + within - rank * count), first_tile, first_tile + 1,
            place};
  }

  [[nodiscard]] __device__ __forceinline__ share share_of(item pass, int warpgroup) const {
    int const unit = unit_of(pass.place, warpgroup);
    share part{};
    if (unit >= 0) {
      part.head = pass.stream * group + unit % group;
      part.row = unit / group * tile_queries;
      part.tiles = last_key(part.row) / TileKeys + 1;
      part.visible = last_key(part.row) % TileKeys + 1;
    }
    part.skipped = pass.tiles - part.tiles;
    return part;
  }

  static constexpr bool stages_output() { return true; }

  /// Takes sections of about `wanted` streams. One that has as many items as a round would give
  /// some clusters all the long ones, so a size nearby is taken if it shares the work better.
  void choose_sections(int wanted, int clusters) {
    long long least = 0;
    unsigned best = 0;
    for (int const size : {wanted, wanted - 1, wanted + 1, wanted * 2, wanted * 4}) {
      section_streams = tourney::ceil_div(streams, tourney::ceil_div(streams, std::max(size, 1)));
      long long const tiles = busiest(clusters);
      if (best == 0 || tiles < least - least / 100) {
        least = tiles;
        best = section_streams;
      }
    }
    section_streams = best;
  }

 private:
  /// The most tiles that any cluster has, in as many rounds as show a pattern.
  [[nodiscard]] long long busiest(int clusters) const {
    constexpr int rounds = 512;
    long long most = 0;
    for (int cluster = 0; cluster < clusters; ++cluster) {
      long long tiles = 0;
      for (int round = 0; round < rounds && position_of(cluster, clusters, round) < items;
           ++round) {
        tiles += at(position_of(cluster, clusters, round)).tiles;
      }
      most = std::max(most, tiles);
    }
    return most;
  }

  [[nodiscard]] constexpr int unit_of(int place, int warpgroup) const {
    return stream_units - 1 - place * item_units - warpgroup;
  }

  [[nodiscard]] constexpr unsigned last_key(int row) const { return causal ? row : length - 1; }
};

}  // namespace attention_kernel::persistent
