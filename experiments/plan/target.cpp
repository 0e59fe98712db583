#include "experiments/plan/target.hpp"

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {

Target parse_target(std::string_view text) {
  const std::vector<Target> times = {{"makespan", [](const Metrics& m) { return m.makespan; }},
                                     {"mean_jct", [](const Metrics& m) { return m.mean_jct; }},
                                     {"p99_jct", [](const Metrics& m) { return m.p99_jct; }},
                                     {"mean_wait", [](const Metrics& m) { return m.mean_wait; }},
                                     {"p90_wait", [](const Metrics& m) { return m.p90_wait; }},
                                     {"p99_wait", [](const Metrics& m) { return m.p99_wait; }},
                                     {"worst_wait", [](const Metrics& m) { return m.worst_wait; }},
                                     {"mean_delay", [](const Metrics& m) { return m.mean_delay; }},
                                     {"makespan_bound", [](const Metrics& m) { return m.bounds.makespan; }},
                                     {"mean_jct_bound", [](const Metrics& m) { return m.bounds.mean_jct; }}};
  const std::size_t mark = text.find('=');
  if (mark == std::string_view::npos)
    throw InputError(quote(text) + " is not FIGURE=TIME; write, for example, p90_wait=1h");
  const std::string_view figure = trim(text.substr(0, mark));
  std::vector<std::string> known;
  for (const Target& time : times) {
    if (time.figure == figure)
      return {time.figure, time.of, to_seconds(parse_time(trim(text.substr(mark + 1))))};
    known.push_back(time.figure);
  }
  throw InputError(unknown_word("time", figure, known));
}

}  // namespace fedsched
