// What other programs give to a replay, and take from it.
#include <nlohmann/json.hpp>

#include "tests/e2e/program.hpp"

namespace fedsched {
namespace {

using Extensions = Program;

TEST_F(Extensions, APluginsPartsDecideInEveryProcess) {
  const std::string plugin =
      " --plugin " + shell_word(own_executable().replace_filename("libexample_plugin.so").string());
  scratch.write("w.csv", "job,duration,cpu\nlong,100,2\nshort,1,2\nwide,1,8\n");
  scratch.write("f.yaml", "clusters: [{name: a, nodes: [{name: big, cpu: 8}, {name: small, cpu: 2}]}]");
  const std::string replay =
      "fedsched replay --workload w.csv --federation f.yaml --policy soonest/small-or-old/snug";
  EXPECT_THAT(run(replay + " --out x").err, HasSubstr("unknown route 'soonest'"));
  succeed(replay + plugin + " --out one");
  succeed(replay + plugin + " --transport zmq --out many");
  EXPECT_THAT(
      file("one/schedule.csv"),
      HasSubstr("short,main,0,a,small-0,0,1,\nwide,main,0,a,big-0,0,1,\nlong,main,0,a,small-0,1,101,"));
  EXPECT_EQ(file("many/schedule.csv"), file("one/schedule.csv"));
  EXPECT_THAT(succeed("fedsched policies" + plugin), HasSubstr("fewest cores left over"));
  EXPECT_THAT(run("fedsched policies --plugin w.csv").err, HasSubstr("a plugin is a shared library"));
}

TEST_F(Extensions, APluginsPartsKeepStateDelaySeeTheNetworkAndControl) {
  scratch.write("w.csv", "job,submit,duration,cpu,net_in\nloud,0,999,1,50M\nnext,10,9,1,0\n");
  scratch.write("f.yaml",
                "clusters: [{name: a, nodes: [{cpu: 1}]}, {name: b, nodes: [{name: n, count: 4, cpu: 4, "
                "net_in: 100M}]}]");
  const std::string replay = "fedsched replay --workload w.csv --federation f.yaml --plugin " +
                             shell_word(own_executable().replace_filename("libstateful_plugin.so").string());
  succeed(replay + " --policy hesitant/latest/quiet+park-one --out one");
  succeed(replay + " --policy hesitant/latest/quiet+park-one --transport zmq --out many");
  // The first delay ends at once, since the federation is idle.
  EXPECT_THAT(file("one/schedule.csv"),
              AllOf(HasSubstr("loud,main,0,b,n-0,0,"), HasSubstr("next,main,0,b,n-1,60,")));
  EXPECT_EQ(file("many/schedule.csv"), file("one/schedule.csv"));
  EXPECT_EQ(nlohmann::json::parse(file("one/summary.json")).at("counts").at("nodes_parked"), 1);
  EXPECT_THAT(run(replay + " --policy least-load/fifo/broken --out broken").err, HasSubstr("fell back"));
}

TEST_F(Extensions, EveryChartOfAReportSavesAsSvgAndCsv) {
  scratch.write("w.csv", "job,duration,cpu,queue\na,5,1,=x\nb,9,1,<y>\n");
  succeed("fedsched compare --workload w.csv --policies learned,easy --seeds 2 --out o");
  // Presses every button, and notes what it would have saved.
  scratch.write("pressed.html", file("o/report.html") + R"(<script>
    const saved = [];
    Blob = class { constructor([text], {type}) { saved.push({text, type}); } };
    URL.createObjectURL = () => '';
    HTMLAnchorElement.prototype.click = () => {};
    document.querySelectorAll('.save button').forEach((button) => button.click());
    const drawings = saved.map(({text}) => new DOMParser().parseFromString(text, 'image/svg+xml'))
        .filter((svg) => !svg.querySelector('parsererror') && svg.querySelector('path') && svg.querySelector('text:not([fill-opacity])'));
    const tables = saved.filter(({text, type}) => type === 'text/csv' && text.split('\n').length > 2);
    document.title = `${document.querySelectorAll('canvas').length} charts, ${drawings.length} SVG, ${tables.length} CSV, ` +
        `${tables.filter(({text}) => text.includes(`"'=x"`)).length} guarded`;
  </script>)");
  EXPECT_THAT(run(browser_command("pressed.html")).out,
              HasSubstr("<title>12 charts, 12 SVG, 12 CSV, 2 guarded</title>"));
}

TEST_F(Extensions, AUsersFilesWithTheNamesOfOutputsThatAreNotAskedForStay) {
  const std::string jobs = "job,duration,cpu\na,1,1\n";
  const std::vector<std::string> names = {"waiting.csv", "decisions.csv", "timeline.json", "schedule.csv"};
  for (const std::string& name : names) scratch.write(name, jobs);
  succeed("fedsched replay --workload waiting.csv --no-schedule --out .");
  for (const std::string& name : names) EXPECT_EQ(file(name), jobs);
}

TEST_F(Extensions, TheScheduleStaysExactAndSpreadsheetsGetACopy) {
  scratch.write("f.yaml", "clusters: [{name: a, nodes: [{cpu: 2}]}]");
  scratch.write("w.csv", "job,duration,cpu\nfirst,1,1\n<script>,2,1\n=1+1,3,1\n");
  const std::string replay =
      "fedsched replay --workload w.csv --federation f.yaml --policy least-load --out o --timeline "
      "--explain-at 0.5";
  EXPECT_THAT(run(replay).err, HasSubstr("open schedule-spreadsheet.csv"));
  EXPECT_THAT(file("o/schedule.csv"), HasSubstr("\n=1+1,main"));
  EXPECT_THAT(file("o/schedule-spreadsheet.csv"), HasSubstr("\n'=1+1,main"));
  EXPECT_THAT(file("o/waiting.csv"), HasSubstr(",'=1+1,"));

  std::vector<std::string> slices;
  const nlohmann::json timeline = nlohmann::json::parse(file("o/timeline.json"));
  for (const nlohmann::json& event : timeline.at("traceEvents")) {
    if (event.at("ph") == "X")
      slices.push_back(
          nlohmann::json::array({event.at("name"), event.at("tid"), event.at("ts"), event.at("dur")}).dump());
  }
  EXPECT_THAT(slices, ElementsAre(R"(["first",2,0,1000000])", R"(["<script>",3,0,2000000])",
                                  R"(["=1+1",2,1000000,3000000])"));

  scratch.write("w.csv", "job,duration,cpu\nplain,1,1\n");
  succeed(replay);
  EXPECT_THAT(scratch.list("o"), Not(testing::Contains("schedule-spreadsheet.csv")));
}

TEST_F(Extensions, TheScheduleHasEachInstancesOwnEnd) {
  scratch.write("f.yaml",
                "clusters: [{name: a, nodes: [{name: slow, cpu: 1, net_in: 100M}, {name: fast, cpu: 1}]}]");
  scratch.write("w.csv", "job,duration,instances,cpu,net_in\nj,10,2,1,200M\n");
  succeed("fedsched replay --workload w.csv --federation f.yaml --policy first-fit --out o");
  EXPECT_THAT(file("o/schedule.csv"), AllOf(HasSubstr(",fast-0,0,10,"), HasSubstr(",slow-0,0,20,")));
}

TEST_F(Extensions, AFolderKeepsNoFileOfAnEarlierReplay) {
  scratch.write("w.csv", "job,duration,cpu\nj,1,1\n");
  succeed("fedsched replay --workload w.csv --timeline --explain-at 0 --out o");
  succeed("fedsched replay --workload w.csv --out o");
  EXPECT_THAT(scratch.list("o"),
              ElementsAre("federation.yaml", "report.html", "schedule.csv", "summary.json"));
}

}  // namespace
}  // namespace fedsched
