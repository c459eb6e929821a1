#pragma once

namespace counterchain {

// Watches what other programs take of the cores that this process may run on.
class HostLoad {
 public:
  // The CPU time of workers cannot be told from a stranger's, so beside them it looks only during
  // short pauses.
  explicit HostLoad(bool beside_workers);

  // Call it between runs. It is too coarse to time one, so the answer lags by a moment.
  void look();
  // Whether that many cores were free at the last look, or all, if there are fewer.
  bool leaves(double cores) const;

 private:
  struct Mark {
    double wall;
    double own_cpu;
    double idle;
  };

  static Mark mark();

  bool pauses_;
  Mark last_ = mark();
  double taken_ = 0;
};

}  // namespace counterchain
