#include "global/refusal.hpp"

#include <fmt/format.h>

#include "common/quantity.hpp"
#include "common/text.hpp"

namespace fedsched {
namespace {

std::string shortage(const Resources& demand, const Frontier& shapes) {
  const Resources most = shapes.most();
  std::vector<std::string> limits;
  if (demand.cpu > most.cpu) limits.push_back("cpu " + format_milli(most.cpu));
  if (demand.memory > most.memory) limits.push_back("memory " + format_memory(most.memory));
  if (demand.gpu > most.gpu) limits.push_back("gpu " + format_milli(most.gpu));
  return limits.empty() ? "no node has all of that at once" : "no node has more than " + join(limits, " or ");
}

}  // namespace

std::string explain_refusal(const Job& job, std::span<const ClusterView> clusters) {
  Frontier shapes;
  for (const ClusterView& cluster : clusters) {
    for (const Resources& shape : cluster.hello().shapes.rooms) shapes.add(shape);
  }
  for (const Task& task : job.tasks) {
    if (shapes.holds(task.demand)) continue;
    return fmt::format("task {} needs {}, and {}", quote(task.name), describe(task.demand),
                       shortage(task.demand, shapes));
  }
  return "each task fits a node somewhere, but a job runs in one cluster, and no cluster has nodes for all "
         "of them";
}

}  // namespace fedsched
