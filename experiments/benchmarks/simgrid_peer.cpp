// The peer that replay speed is measured against: a minimal FIFO first-fit replay on SimGrid, with 30 hosts
// of 64 cores and one sleeping actor for each instance. It prints the instances and the makespan.
//
//   fedsched-simgrid-peer WORKLOAD.csv [--cfg=contexts/stack-size:64]
#include <fmt/format.h>
#include <simgrid/s4u.hpp>

#include <algorithm>

#include "traces/load.hpp"

namespace {

namespace s4u = simgrid::s4u;
using fedsched::Resources;

constexpr int kHosts = 30;
constexpr int kCores = 64;

struct Host {
  s4u::Host* host;
  Resources room;
};

/// Starts every instance in the workload's order, and waits whenever the next one fits nowhere.
void schedule(const fedsched::Workload& workload, std::vector<Host>& hosts, const s4u::SemaphorePtr& freed) {
  for (const fedsched::TraceJob& entry : workload.jobs) {
    const fedsched::Job& job = entry.job;
    for (std::size_t task = 0; task < job.tasks.size(); ++task) {
      const Resources demand = job.tasks[task].demand;
      const double seconds = fedsched::to_seconds(entry.durations[task]);
      for (std::int32_t left = job.tasks[task].instances; left > 0;) {
        const auto host =
            std::ranges::find_if(hosts, [&](const Host& each) { return demand.fits_in(each.room); });
        if (host == hosts.end()) {
          freed->acquire();
          continue;
        }
        host->room -= demand;
        --left;
        s4u::Actor::create("instance", host->host, [host, demand, freed, seconds] {
          s4u::this_actor::sleep_for(seconds);
          host->room += demand;
          if (freed->would_block()) freed->release();
        });
      }
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const s4u::Engine engine(&argc, argv);
  if (argc != 2) throw std::runtime_error("usage: fedsched-simgrid-peer WORKLOAD.csv");
  const fedsched::Workload workload = fedsched::load_workload(argv[1]);
  s4u::NetZone* zone = s4u::create_full_zone("cluster");
  std::vector<Host> hosts;
  hosts.reserve(kHosts);
  for (int i = 0; i < kHosts; ++i) {
    hosts.push_back({zone->create_host(fmt::format("host-{}", i), 1e9)->set_core_count(kCores)->seal(),
                     {kCores * fedsched::kCore, 176 * fedsched::kGibibyte, 0}});
  }
  zone->seal();
  const s4u::SemaphorePtr freed = s4u::Semaphore::create(0);
  s4u::Actor::create("scheduler", hosts.front().host, [&] { schedule(workload, hosts, freed); });
  engine.run();
  fmt::print("{} {}\n", workload.instances(), s4u::Engine::get_clock());
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
