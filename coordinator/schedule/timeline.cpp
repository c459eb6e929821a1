#include "coordinator/schedule/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace counterchain {

void align_clocks(std::vector<Trip>& trips, std::size_t nodes) {
  std::vector<double> least(nodes, -HUGE_VAL);
  std::vector<double> most(nodes, HUGE_VAL);
  for (const Trip& trip : trips) {
    least[trip.node] = std::max(least[trip.node], trip.sent - trip.stay.arrived);
    most[trip.node] = std::min(most[trip.node], trip.received - trip.stay.finished);
  }
  for (Trip& trip : trips) {
    const double shift = std::min(std::max(0.0, least[trip.node]), most[trip.node]);
    double earliest = trip.sent;
    for (double* time : {&trip.stay.arrived, &trip.stay.started, &trip.stay.finished}) {
      earliest = *time = std::clamp(*time + shift, earliest, trip.received);
    }
  }
}

}  // namespace counterchain
