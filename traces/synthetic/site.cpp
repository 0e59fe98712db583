// The figures in this file are fitted to the first halves of four logs: KTH SP2 and SDSC Blue Horizon
// (Parallel Workloads Archive), Microsoft's Philly and Graham.
#include "traces/synthetic/site.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace fedsched {
namespace {

constexpr double kHourSeconds = 3600;
constexpr double kDaySeconds = 24 * kHourSeconds;
constexpr std::size_t kSiteJobs = 1500;

/// A SiteStyle is how the users of one kind of site work.
struct SiteStyle {
  Resources node;
  double days;
  int users;
  /// The shares of the habits that take part of a node, and one node at most.
  double partial;
  double narrow;
  /// The median of the other habits' numbers of nodes.
  double width;
  /// The medians of a habit's run time, and of the gap between a session's jobs, in seconds.
  double duration;
  double gap;
  /// The mean number of jobs in a session, and how often a job is like its user's last.
  double session;
  double repeats;
  /// Without limits of their own, all jobs have the site's default of a day, and may overrun it.
  bool has_limits;
};

const std::array<SiteStyle, 4>& site_styles() {
  static const std::array<SiteStyle, 4> styles = {{
      {{kCore, kGibibyte, 0}, 14, 60, 0, 0.31, 7, 3000, 120, 2.5, 0.42, true},
      {{8 * kCore, 4 * kGibibyte, 0}, 7, 90, 0, 0.45, 5, 900, 200, 3, 0.73, true},
      {{48 * kCore, 256 * kGibibyte, 8 * kDevice}, 7, 12, 0.9, 0.98, 2, 3000, 10, 8, 0.9, false},
      {{32 * kCore, 125 * kGibibyte, 0}, 7, 50, 0.8, 0.94, 3, 6000, 2, 10, 0.9, true},
  }};
  return styles;
}

double lognormal(Random& random, double median, double sigma) {
  return median * std::exp(sigma * random.normal());
}

/// The next time limit that people would write.
double round_up_limit(double seconds) {
  constexpr std::array<double, 15> kMinutes = {5,   10,  15,  20,   30,   60,   120, 180,
                                               240, 360, 720, 1080, 1440, 2880, 4320};
  const auto* const found = std::ranges::lower_bound(kMinutes, seconds / 60);
  return 60 * (found != kMinutes.end() ? *found : kMinutes.back());
}

/// A Habit is a kind of job that a user submits again and again.
struct Habit {
  Task task;
  double duration = 0;
  double sigma = 0;
  double limit = 0;
  /// Failures come in runs, while the user hunts a bug.
  bool is_failing = false;
};

Task draw_shape(const SiteStyle& style, Random& random) {
  constexpr double kWidest = 128;
  Task task{.name = "main", .demand = style.node, .after = {}, .gang = true};
  const double kind = random.uniform();
  if (kind < style.partial && style.node.gpu > 0) {
    const std::int64_t gpus = random.uniform() < 0.8 ? 1 : 2 << random.below(2);
    task.demand = {gpus * 4 * kCore, gpus * 16 * kGibibyte, gpus * kDevice};
  } else if (kind < style.partial) {
    const std::int64_t cores = random.uniform() < 0.6 ? 1 : 2 << random.below(4);
    task.demand = {cores * kCore, std::min(cores * (kGibibyte << random.below(4)), style.node.memory), 0};
  } else if (kind >= style.narrow) {
    const auto nodes =
        static_cast<std::uint32_t>(std::clamp(lognormal(random, style.width, 1.1), 2.0, kWidest));
    task.instances =
        static_cast<std::int32_t>(random.uniform() < 0.75 ? std::bit_floor(nodes + (nodes / 2)) : nodes);
  }
  return task;
}

Habit draw_habit(const SiteStyle& style, double user_duration, Random& random) {
  Habit habit{draw_shape(style, random)};
  habit.duration = std::clamp(lognormal(random, user_duration, 1.6), 20.0, style.days * kDaySeconds / 8);
  habit.sigma = std::min(lognormal(random, 0.25, 1.2), 1.5);
  // One habit in eight runs until its limit stops it.
  const double slack = random.uniform() < 0.125 ? 0.5 : std::max(lognormal(random, 2, 1.1), 1.1);
  habit.limit = style.has_limits ? round_up_limit(habit.duration * slack) : kDaySeconds;
  return habit;
}

Time draw_duration(const SiteStyle& style, Habit& habit, Random& random) {
  habit.is_failing = random.uniform() < (habit.is_failing ? 0.7 : 0.08);
  const double seconds =
      habit.is_failing ? lognormal(random, 35, 1.1) : lognormal(random, habit.duration, habit.sigma);
  const double longest = std::min(style.has_limits ? habit.limit : seconds, style.days * kDaySeconds / 6);
  return std::llround(std::max(std::min(seconds, longest), 1.0)) * kSecond;
}

/// Draws a moment at which users sit down to work. Day 0 is a Monday.
double draw_session_start(const SiteStyle& style, Random& random) {
  constexpr std::array<double, 24> kByHour = {0.5, 0.4, 0.3, 0.3, 0.2, 0.2, 0.3, 0.5, 1.0, 1.4, 1.7, 1.8,
                                              1.8, 1.9, 2.0, 2.0, 1.8, 1.5, 1.0, 0.8, 0.7, 0.6, 0.6, 0.5};
  for (;;) {
    const double time = random.uniform(0, style.days * kDaySeconds);
    const auto hour = static_cast<std::size_t>(time / kHourSeconds);
    if (random.uniform(0, 2) < kByHour.at(hour % 24) * (hour / 24 % 7 >= 5 ? 0.55 : 1)) return time;
  }
}

void add_user(const SiteStyle& style, const std::string& user, std::size_t jobs, Random& random,
              Workload& workload) {
  const double usual = lognormal(random, style.duration, 1.3);
  std::vector<Habit> habits(1 + random.below(std::min<std::size_t>(2 + (jobs / 8), 12)));
  for (Habit& habit : habits) habit = draw_habit(style, usual, random);
  std::size_t current = 0;
  double time = 0;
  double left_in_session = 0;
  for (std::size_t i = 0; i < jobs; ++i, --left_in_session) {
    if (left_in_session <= 0) {
      time = draw_session_start(style, random);
      left_in_session = lognormal(random, style.session / 2, 1.2);
    }
    if (random.uniform() >= style.repeats) current = random.below(habits.size());
    Habit& habit = habits[current];
    Job job{.name = {}, .submit = std::llround(time) * kSecond, .tasks = {habit.task}, .user = user};
    job.tasks[0].estimate = from_seconds(habit.limit);
    job.tasks[0].not_before = job.submit;
    workload.jobs.push_back({std::move(job), {draw_duration(style, habit, random)}});
    time += std::min(lognormal(random, style.gap, 1.5), 4 * kHourSeconds);
  }
}

Workload site_workload(const SiteStyle& style, Random& random) {
  std::vector<double> activity(static_cast<std::size_t>(style.users));
  double total = 0;
  for (double& weight : activity) total += weight = std::min(lognormal(random, 1, 1.8), 30.0);
  Workload workload;
  for (std::size_t user = 0; user < activity.size(); ++user) {
    const auto jobs = static_cast<std::size_t>(std::ceil(kSiteJobs * activity[user] / total));
    add_user(style, fmt::format("user{}", user), jobs, random, workload);
  }
  return workload;
}

/// Sizes the clusters for the load, and narrows the jobs that are then too wide for the largest, until none
/// is.
Federation fit_clusters(const SiteStyle& style, Workload& workload, Random& random) {
  std::vector<double> weights(3 + random.below(2), 1);
  double total = 1;
  for (double& weight : std::span(weights).subspan(1)) total += weight = random.uniform(0.2, 0.6);
  const double load = random.uniform(0.6, 0.8);
  for (;;) {
    double nodes = 0;
    for (const TraceJob& entry : workload.jobs)
      nodes += dominant_share(entry.work(), style.node) / (style.days * kDaySeconds) / load;
    Federation federation;
    for (const double weight : weights) {
      const auto count = static_cast<std::int32_t>(std::max(std::round(nodes * weight / total), 1.0));
      federation.clusters.push_back(
          {fmt::format("c{}", federation.clusters.size()), {{"node", count, style.node}}});
    }
    bool all_fit = true;
    for (TraceJob& entry : workload.jobs) {
      for (std::int32_t& width = entry.job.tasks[0].instances; width > federation.clusters[0].groups[0].count;
           width /= 2)
        all_fit = false;
    }
    if (all_fit) return federation;
  }
}

}  // namespace

SyntheticCase site_case(Random& random) {
  const SiteStyle& style = site_styles().at(random.below(site_styles().size()));
  SyntheticCase result{site_workload(style, random), {}};
  sort_jobs(result.workload);
  for (TraceJob& entry : result.workload.jobs)
    entry.job.name = fmt::format("{}{}", kSyntheticPrefix, entry.job.id);
  result.federation = fit_clusters(style, result.workload, random);
  return result;
}

}  // namespace fedsched
