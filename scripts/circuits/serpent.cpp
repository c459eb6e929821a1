// Searches for circuits for Serpent's S-boxes and their inverses, and prints
// common/crypto/cipher/serpent/box_circuits.hpp. The output is the same on every run.
//
// The search is simulated annealing. A move drops the gates behind some outputs and rebuilds each
// output as a shortest formula over the gates that are left.

#include <algorithm>
#include <random>
#include <vector>

#include "scripts/circuits/print.hpp"
#include "scripts/circuits/serpent_tables.hpp"

namespace {

namespace circuits = counterchain::circuits;
using counterchain::SerpentSbox;

// A function of four bits: bit i is its value for the input i.
using Truth = std::uint16_t;
using Outputs = std::array<Truth, 4>;
using Random = std::mt19937;

constexpr std::array<Truth, 4> inputs{0xaaaa, 0xcccc, 0xf0f0, 0xff00};

// Each is one instruction in SSE, AVX and NEON. `not_op` ignores its second operand.
enum class Op { xor_op, and_op, or_op, and_not_op, not_op };

struct Gate {
  Truth value() const {
    const std::array values{a ^ b, a & b, a | b, ~a & b, ~a};
    return static_cast<Truth>(values[static_cast<std::size_t>(op)]);
  }

  Op op;
  Truth a;
  Truth b;
};

// Each gate follows its operands, and no two have one value.
using Circuit = std::vector<Gate>;

template <typename Visit>
void each_gate(Truth a, Truth b, Visit visit) {
  visit(Gate{Op::xor_op, a, b});
  visit(Gate{Op::and_op, a, b});
  visit(Gate{Op::or_op, a, b});
  visit(Gate{Op::and_not_op, a, b});
  visit(Gate{Op::and_not_op, b, a});
}

std::vector<Truth> signals_of(const Circuit& circuit) {
  std::vector<Truth> signals(inputs.begin(), inputs.end());
  std::ranges::transform(circuit, std::back_inserter(signals), &Gate::value);
  return signals;
}

std::size_t index_of(const std::vector<Truth>& signals, Truth signal) {
  return std::ranges::find(signals, signal) - signals.begin();
}

// Unlike std::shuffle, the same in every standard library.
void shuffle(auto& items, Random& random) {
  for (std::size_t i = items.size(); i > 1; --i) {
    std::swap(items[i - 1], items[random() % i]);
  }
}

// The short formulas over a circuit's signals, by the number of gates that each would add.
class Formulas {
 public:
  Formulas(const Circuit& circuit, Random& random) : random_(random) {
    by_cost_.push_back(signals_of(circuit));
    cost_.fill(unknown);
    for (const Truth signal : by_cost_[0]) {
      cost_[signal] = 0;
    }
  }

  void add_to(Circuit& circuit, Truth target) {
    while (cost_[target] == unknown) {
      grow();
      if (by_cost_.size() > 2) {
        join_two_for(target);
      }
    }
    emit(circuit, target);
  }

 private:
  static constexpr std::uint8_t unknown = 99;

  void grow() {
    const std::size_t cost = by_cost_.size();
    shuffle(by_cost_.back(), random_);
    std::vector<Truth> found;
    const auto keep_if_new = [&](const Gate& gate) {
      if (const Truth value = gate.value(); cost_[value] == unknown) {
        cost_[value] = static_cast<std::uint8_t>(cost);
        last_gate_[value] = gate;
        found.push_back(value);
      }
    };
    for (std::size_t left = 0; 2 * left < cost; ++left) {
      for (const Truth a : by_cost_[cost - 1 - left]) {
        for (const Truth b : by_cost_[left]) {
          each_gate(a, b, keep_if_new);
        }
      }
    }
    for (const Truth a : by_cost_.back()) {
      keep_if_new({Op::not_op, a, a});
    }
    by_cost_.push_back(std::move(found));
  }

  // Picks at random among the cheapest gates that make the target from two known formulas.
  void join_two_for(Truth target) {
    int ties = 1;
    const auto consider = [&](const Gate& gate) {
      const auto cost = static_cast<std::uint8_t>(cost_[gate.a] + cost_[gate.b] + 1);
      if (gate.value() != target || cost > cost_[target]) {
        return;
      }
      ties = cost < cost_[target] ? 1 : ties + 1;
      if (random_() % ties == 0) {
        cost_[target] = cost;
        last_gate_[target] = gate;
      }
    };
    // An operand of AND or OR must cover the target, lie within it or miss it.
    std::vector<Truth> operands;
    for (const std::vector<Truth>& level : by_cost_) {
      for (const Truth a : level) {
        consider({Op::xor_op, a, static_cast<Truth>(a ^ target)});
        const Truth shared = a & target;
        if (cost_[a] <= 2 && (shared == target || shared == a || shared == 0)) {
          operands.push_back(a);
        }
      }
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        each_gate(operands[i], operands[j], consider);
      }
    }
  }

  void emit(Circuit& circuit, Truth signal) {
    if (cost_[signal] != 0) {
      emit(circuit, last_gate_[signal].a);
      emit(circuit, last_gate_[signal].b);
      circuit.push_back(last_gate_[signal]);
      cost_[signal] = 0;
    }
  }

  Random& random_;
  std::vector<std::vector<Truth>> by_cost_;
  std::array<std::uint8_t, 65536> cost_;
  std::array<Gate, 65536> last_gate_;
};

Circuit pruned(const Circuit& circuit, std::vector<Truth> needed) {
  Circuit kept;
  for (std::size_t i = circuit.size(); i > 0; --i) {
    const Gate& gate = circuit[i - 1];
    if (index_of(needed, gate.value()) < needed.size()) {
      kept.insert(kept.begin(), gate);
      needed.insert(needed.end(), {gate.a, gate.b});
    }
  }
  return kept;
}

// The step at which each input is ready.
using Arrivals = std::array<int, 4>;

int depth_of(const Circuit& circuit, const Arrivals& arrivals) {
  const std::vector<Truth> signals = signals_of(circuit);
  std::vector<int> depths(arrivals.begin(), arrivals.end());
  for (const Gate& gate : circuit) {
    depths.push_back(
        1 + std::max(depths[index_of(signals, gate.a)], depths[index_of(signals, gate.b)]));
  }
  return std::ranges::max(depths);
}

// A gate that costs nothing while outputs are rebuilt, and so may come to be shared.
void add_random_gate(Circuit& circuit, Random& random) {
  const std::vector<Truth> signals = signals_of(circuit);
  const auto op = static_cast<Op>(random() % 5);
  const Truth a = signals[random() % signals.size()];
  const Gate gate{op, a, op == Op::not_op ? a : signals[random() % signals.size()]};
  if (index_of(signals, gate.value()) == signals.size()) {
    circuit.push_back(gate);
  }
}

Circuit moved(const Circuit& from, Outputs outputs, Random& random) {
  shuffle(outputs, random);
  const std::size_t kept = 1 + random() % 3;
  Circuit circuit = pruned(from, {outputs.begin(), outputs.begin() + kept});
  for (const Truth output : outputs) {
    if (const auto signals = signals_of(circuit); index_of(signals, output) == signals.size()) {
      add_random_gate(circuit, random);
      Formulas(circuit, random).add_to(circuit, output);
    }
  }
  return pruned(circuit, {outputs.begin(), outputs.end()});
}

Circuit search(const Outputs& outputs, const Arrivals& arrivals) {
  constexpr int restarts = 25;
  constexpr int moves = 500;
  // Gates bound the speed of full lanes, and depth that of a chain.
  const auto score = [&](const Circuit& circuit) {
    return 3 * static_cast<int>(circuit.size()) + 2 * depth_of(circuit, arrivals);
  };
  Random random;
  Circuit best;
  for (int restart = 0; restart < restarts; ++restart) {
    Circuit current = moved({}, outputs, random);
    for (int move = 0; move < moves; ++move) {
      const Circuit next = moved(current, outputs, random);
      // Each point of score lost halves the chance of acceptance.
      const int loss = std::clamp(score(next) - score(current), 0, 31);
      if (random() % (1U << loss) == 0) {
        current = next;
      }
      if (best.empty() || score(current) < score(best)) {
        best = current;
      }
    }
  }
  return best;
}

Outputs outputs_of(const SerpentSbox& sbox) {
  Outputs outputs{};
  for (std::size_t input = 0; input < sbox.size(); ++input) {
    for (std::size_t bit = 0; bit < outputs.size(); ++bit) {
      outputs[bit] |= static_cast<Truth>((sbox[input] >> bit & 1) << input);
    }
  }
  return outputs;
}

circuits::Found circuit_for(const SerpentSbox& sbox, const Arrivals& arrivals) {
  const Outputs outputs = outputs_of(sbox);
  const Circuit circuit = search(outputs, arrivals);
  constexpr Truth always = 0xffff;
  std::vector<Truth> wires = signals_of(circuit);
  wires.insert(wires.begin() + inputs.size(), always);
  const auto wire_of = [&](Truth signal) {
    return static_cast<circuits::Wire>(index_of(wires, signal));
  };

  circuits::Found found;
  std::ranges::transform(outputs, found.outputs.begin(), wire_of);
  for (const Gate& gate : circuit) {
    const circuits::Wire a = wire_of(gate.a);
    const circuits::Wire b = wire_of(gate.b);
    const circuits::Gate by_op[]{{circuits::differ, a, b},
                                 {circuits::both, a, b},
                                 {circuits::either, a, b},
                                 {circuits::but, b, a},
                                 {circuits::but, wire_of(always), a}};
    found.gates.push_back(by_op[static_cast<std::size_t>(gate.op)]);
  }
  return found;
}

}  // namespace

int main() {
  circuits::Table forward{
      "The first input and the first output are the least significant.", "serpent_boxes", {}};
  circuits::Table backward{"Likewise.", "serpent_inverse_boxes", {}};
  for (const SerpentSbox& sbox : counterchain::serpent_sboxes) {
    SerpentSbox inverse{};
    for (std::size_t input = 0; input < sbox.size(); ++input) {
      inverse[sbox[input]] = static_cast<std::uint8_t>(input);
    }
    // The linear layer before an S-box finishes words 1 and 3 early. Its inverse has no such lead.
    forward.circuits.push_back(circuit_for(sbox, {0, -3, 0, -3}));
    backward.circuits.push_back(circuit_for(inverse, {}));
  }
  circuits::print_header("serpent", {forward, backward});
}
