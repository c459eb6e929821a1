// Searches for small circuits for DES's S-boxes, and prints
// common/crypto/cipher/des/box_circuits.hpp.
//
// It starts from a plain decomposition and anneals. Each step rewrites one gate in terms of other
// wires, and need be right only for the inputs at which that gate can change an output.

#include <algorithm>
#include <bitset>
#include <future>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "common/crypto/cipher/des/standard.hpp"
#include "scripts/circuits/print.hpp"

namespace counterchain::des_family {
namespace {

using circuits::Gate;
using circuits::Op;
using circuits::Wire;

constexpr Wire first_gate_wire = box_inputs + 1;

// Bit i is a wire's value when the box's input is i.
using TruthTable = std::uint64_t;

constexpr std::array<TruthTable, first_gate_wire> given_wires{
    0xffffffff00000000, 0xffff0000ffff0000, 0xff00ff00ff00ff00, 0xf0f0f0f0f0f0f0f0,
    0xcccccccccccccccc, 0xaaaaaaaaaaaaaaaa, 0xffffffffffffffff};

constexpr TruthTable apply(Op op, TruthTable a, TruthTable b) {
  const std::array results{a & b, a | b, a ^ b, a & ~b};
  return results[static_cast<std::size_t>(op)];
}

constexpr int decompositions_per_output = 100;
constexpr std::size_t starting_networks = 8;
// Shared among the networks that are left. After each stage the larger half of them is dropped.
constexpr std::size_t steps_per_stage = 260'000;
// A step that adds a gate is kept once in so many times, at the start and at the end of a stage.
constexpr std::size_t first_odds = 5;
constexpr std::size_t last_odds = 20;

// The standard fixes this engine's output but not its distributions', so those are not used.
using Random = std::mt19937_64;

// A function that matters only where `care` is set.
struct Goal {
  TruthTable value;
  TruthTable care;

  bool met_by(TruthTable table) const { return ((table ^ value) & care) == 0; }
};

struct Network {
  // Indexed by wire, so the first few are unused.
  std::vector<Gate> gates = std::vector<Gate>(first_gate_wire);
  std::vector<TruthTable> tables{given_wires.begin(), given_wires.end()};
  std::array<Wire, box_outputs> outputs{};

  std::size_t size() const { return gates.size(); }

  Wire add(Op op, Wire a, Wire b) {
    gates.push_back({op, a, b});
    tables.push_back(apply(op, tables[a], tables[b]));
    return static_cast<Wire>(size() - 1);
  }
};

void shuffle(std::span<Wire> wires, Random& random) {
  for (std::size_t left = wires.size(); left > 1; --left) {
    std::swap(wires[left - 1], wires[random() % left]);
  }
}

// Copies what the outputs need, depth first, with one wire standing in for another.
class Rewiring {
 public:
  Rewiring(const Network& from, Wire old_wire, Wire new_wire)
      : from_(from), old_wire_(old_wire), new_wire_(new_wire), copies_(from.size()) {
    to_.gates.reserve(from.size() + 3);
    to_.tables.reserve(from.size() + 3);
  }

  Network result() && {
    std::ranges::transform(from_.outputs, to_.outputs.begin(), [&](Wire w) { return copy(w); });
    return std::move(to_);
  }

 private:
  Wire copy(Wire wanted) {
    const Wire wire = wanted == old_wire_ ? new_wire_ : wanted;
    if (wire < first_gate_wire) {
      return wire;
    }
    if (copies_[wire] == 0) {
      const Gate gate = from_.gates[wire];
      const Wire a = copy(gate.a);
      copies_[wire] = to_.add(gate.op, a, copy(gate.b));
    }
    return copies_[wire];
  }

  const Network& from_;
  Wire old_wire_;
  Wire new_wire_;
  std::vector<Wire> copies_;
  Network to_;
};

// Meets goals with a gate or two on top of the usable wires, chosen at random among those that do.
class Finder {
 public:
  Finder(Network& network, std::vector<Wire> usable, Random& random)
      : network_(network), usable_(std::move(usable)) {
    shuffle(usable_, random);
  }

  // Adds at most that many gates to the network.
  template <int Gates>
  std::optional<Wire> find(Goal goal) {
    return express<Gates>(goal, filter_for(goal.care));
  }

 private:
  // The hashes of the usable wires under one `care`, which spare most scans.
  using Filter = std::bitset<1024>;

  static std::size_t hash(TruthTable table) { return table * 0x9e3779b97f4a7c15 >> 54; }

  Filter filter_for(TruthTable care) const {
    Filter filter;
    for (const Wire wire : usable_) {
      filter[hash(network_.tables[wire] & care)] = true;
    }
    return filter;
  }

  template <int Gates>
  std::optional<Wire> express(Goal goal, const Filter& filter) {
    if (filter[hash(goal.value & goal.care)]) {
      for (const Wire wire : usable_) {
        if (goal.met_by(network_.tables[wire])) {
          return wire;
        }
      }
    }
    if constexpr (Gates > 0) {
      for (const Wire wire : usable_) {
        if (const auto found = express_through<Gates>(wire, goal, filter)) {
          return found;
        }
      }
    }
    return std::nullopt;
  }

  // Tries each last gate that takes `wire` as one operand.
  template <int Gates>
  std::optional<Wire> express_through(Wire wire, Goal goal, const Filter& filter) {
    const TruthTable table = network_.tables[wire];
    const TruthTable ones = goal.value & goal.care;
    const auto other = [&](bool possible, TruthTable value, TruthTable where) {
      return possible
                 ? express<Gates - 1>({value, goal.care & where}, filter_for(goal.care & where))
                 : std::nullopt;
    };
    if (const auto found = other((ones & ~table) == 0, ~goal.value, table)) {
      return network_.add(Op::but, wire, *found);
    }
    if (const auto found = other((ones & ~table) == 0, goal.value, table)) {
      return network_.add(Op::both, wire, *found);
    }
    if (const auto found = other((ones & table) == 0, goal.value, ~table)) {
      return network_.add(Op::but, *found, wire);
    }
    if (const auto found = other((~ones & goal.care & table) == 0, goal.value, ~table)) {
      return network_.add(Op::either, wire, *found);
    }
    const auto found = express<Gates - 1>({goal.value ^ table, goal.care}, filter);
    return found ? std::optional(network_.add(Op::differ, wire, *found)) : std::nullopt;
  }

  Network& network_;
  std::vector<Wire> usable_;
};

// Splits on one input after another, as f = f0 ^ (x & f1) or the like, until two gates suffice.
Wire decompose(Network& network, Goal goal, std::vector<Wire> inputs, Random& random) {
  std::vector<Wire> all(network.size());
  std::iota(all.begin(), all.end(), 0);
  Finder finder(network, std::move(all), random);
  for (const auto find : {&Finder::find<0>, &Finder::find<1>, &Finder::find<2>}) {
    if (const auto found = (finder.*find)(goal)) {
      return *found;
    }
  }
  shuffle(inputs, random);
  const Wire input = inputs.back();
  inputs.pop_back();
  // Where the input alone decides the inner gate, `base` must do all the work.
  const Op op = std::array{Op::both, Op::either, Op::but}[random() % 3];
  const TruthTable if_zero = apply(op, 0, given_wires[input]);
  const TruthTable open = if_zero ^ apply(op, ~TruthTable{0}, given_wires[input]);
  const Wire base = decompose(network, {goal.value ^ if_zero, goal.care & ~open}, inputs, random);
  const Wire change =
      decompose(network, {goal.value ^ network.tables[base], goal.care & open}, inputs, random);
  return network.add(Op::differ, base, network.add(op, change, input));
}

Network first_network(std::size_t box, Random& random) {
  Network network;
  std::array<Wire, box_outputs> order{0, 1, 2, 3};
  shuffle(order, random);
  for (const Wire output : order) {
    Goal goal{0, ~TruthTable{0}};
    for (std::size_t input = 0; input < 64; ++input) {
      goal.value |= TruthTable{bit_of(substitute(box, input), box_outputs, output)} << input;
    }
    std::vector<Network> tried(decompositions_per_output, network);
    for (Network& each : tried) {
      each.outputs[output] = decompose(each, goal, {0, 1, 2, 3, 4, 5}, random);
    }
    network = std::ranges::min(tried, {}, &Network::size);
  }
  return network;
}

// Adds another way to compute a wire, from the wires that do not depend on it.
Wire rewrite(Network& network, Wire wire, Random& random) {
  std::vector<TruthTable> flipped = network.tables;
  std::vector<std::uint8_t> depends(network.size());
  std::vector<Wire> usable(wire);
  std::iota(usable.begin(), usable.end(), 0);
  flipped[wire] = ~flipped[wire];
  depends[wire] = 1;
  for (std::size_t later = wire + 1; later < network.size(); ++later) {
    const Gate gate = network.gates[later];
    flipped[later] = apply(gate.op, flipped[gate.a], flipped[gate.b]);
    depends[later] = depends[gate.a] | depends[gate.b];
    if (depends[later] == 0) {
      usable.push_back(static_cast<Wire>(later));
    }
  }
  Goal goal{network.tables[wire], 0};
  for (const Wire output : network.outputs) {
    goal.care |= flipped[output] ^ network.tables[output];
  }
  Finder finder(network, std::move(usable), random);
  // The gate as it stands is one answer, so there is always some.
  return *(random() % 4 == 0 ? finder.find<2>(goal) : finder.find<1>(goal));
}

Network anneal(Network network, std::size_t steps, Random& random) {
  Network best = network;
  for (std::size_t step = 0; step < steps; ++step) {
    const std::size_t size = network.size();
    const auto wire = static_cast<Wire>(first_gate_wire + random() % (size - first_gate_wire));
    const Wire rewritten = rewrite(network, wire, random);
    Network changed = Rewiring(network, wire, rewritten).result();
    const auto odds = first_odds + (last_odds - first_odds) * step / steps;
    if (changed.size() <= size || random() % odds == 0) {
      network = std::move(changed);
    } else {
      network.gates.resize(size);
      network.tables.resize(size);
    }
    if (network.size() <= best.size()) {
      best = network;
    }
  }
  return best;
}

Network search(std::size_t box) {
  Random random(box);
  std::vector<Network> networks(starting_networks);
  std::ranges::generate(networks, [&] { return first_network(box, random); });
  for (std::size_t left = networks.size(); left > 0; left /= 2) {
    for (Network& network : std::span(networks).first(left)) {
      network = anneal(network, steps_per_stage / left, random);
    }
    std::ranges::stable_sort(networks, {}, &Network::size);
  }
  return networks.front();
}

void print_circuits() {
  std::array<std::future<Network>, boxes> searches;
  for (std::size_t box = 0; box < boxes; ++box) {
    searches[box] = std::async(std::launch::async, search, box);
  }
  circuits::Table table{
      "The first input and the first output are the most significant.", "des_boxes", {}};
  for (std::future<Network>& searched : searches) {
    const Network network = searched.get();
    table.circuits.push_back(
        {network.outputs, {network.gates.begin() + first_gate_wire, network.gates.end()}});
  }
  circuits::print_header("des", {table});
}

}  // namespace
}  // namespace counterchain::des_family

int main() { counterchain::des_family::print_circuits(); }
