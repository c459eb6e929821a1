#include "coordinator/experiment/sweep.hpp"

#include "common/base/hash.hpp"
#include "coordinator/experiment/measure/resumption.hpp"
#include "coordinator/experiment/present/sweep_report.hpp"
#include "coordinator/experiment/present/timeline_plot.hpp"

namespace counterchain {

void sweep(Series series, SweepData data, bool resumes, Testbed& testbed,
           const report::Directory& directory) {
  Record::Heading heading{.seed = data.seed};
  if (!data.is_seeded) {
    heading.input = "sha256:" + to_hex(ByteView(sha256({data.plaintext})).first(8));
  }
  const Json settings = settings_of(series, heading, testbed);
  heading.fields["settings"] = settings;
  SavedResults earlier;
  if (resumes) {
    earlier = resumable_results(directory.path(), series, settings);
  }
  Record record =
      resumes ? Record(directory, heading, earlier) : Record(directory, testbed, heading);
  Workload workload(std::move(data.plaintext), data.seed);
  series.shown = {best_for_a_timeline(series.configurations)};
  Runner runner(series, workload, testbed, record);
  runner.resume(earlier.runs);
  runner.run_planned();
  const std::vector<Outcome> outcomes = runner.outcomes();
  record.add_outcomes("", outcomes);
  record.finish();
  if (series.trace != nullptr) {
    series.trace->close().commit();
  }
  report_sweep(outcomes, record.summary(), directory);
}

}  // namespace counterchain
