#include "page/page.hpp"

#include "page/html.hpp"
#include "page/page_data.hpp"
#include "qloom/io/files.hpp"
#include "qloom/io/yaml.hpp"
#include "text/conclusions.hpp"
#include "text/goals.hpp"
#include "text/troubles.hpp"
#include "text/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

namespace qloom::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_troubles_of_a_kind = 30;
constexpr std::size_t max_findings_of_a_kind = 6;

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; )"
                                  R"(script-src 'unsafe-inline'; style-src 'unsafe-inline'; )"
                                  R"(img-src data: blob:">
<link rel="icon" href="data:,">
)";

/// In blocks: reading plotly.js whole would take longer than all the rest of a small report.
void copy_asset(std::string_view name, io::AtomicFile& page) {
  const fs::path path =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/qloom/report" / name;
  std::ifstream asset(path, std::ios::binary);
  std::vector<char> block(std::size_t{1} << 17U);
  while (asset.read(block.data(), std::ssize(block)).gcount() > 0) {
    page.write({block.data(), static_cast<std::size_t>(asset.gcount())});
  }
  if (!asset.eof()) {
    throw std::runtime_error(path.string() + " cannot be read. Build or install qloom again.");
  }
}

/// page.js puts the charts that go with `id` between the lead and the body.
std::string section(std::string_view id, std::string_view heading, std::string_view lead,
                    const std::string& body) {
  return fmt::format("<section id=\"{}\">{}{}\n{}</section>\n", id,
                     html::element("h2", "", heading),
                     lead.empty() ? "" : html::element("p", "lead", lead), body);
}

std::string tile(const std::string& figure, const std::string& caption,
                 const std::string& interval = {}) {
  return "<div>" + html::element("strong", "", figure) +
         (interval.empty() ? "" : html::element("small", "", interval)) +
         html::element("span", "", caption) + "</div>";
}

std::string as_gap(double share) {
  return std::isinf(share) ? brief(share)
                           : fmt::format("{:.2f}%", std::abs(share) < 5e-5 ? 0 : 100 * share);
}

std::string tiles_of_one_variant(const Study& study) {
  const Variant& variant = study.variants.front();
  std::string tiles;
  const auto add = [&](std::string_view path, const std::string& caption) {
    const Estimate mean = variant.estimate_at(path, study.settings.confidence);
    const auto write = path == gap_metric ? as_gap : four_digits;
    tiles +=
        std::isnan(mean.value) ? "" : tile(write(mean.value), caption, interval_of(mean, write));
  };
  if (study.is_format1()) {
    add("evaluation.mean_return", "mean return");
    add("evaluation.mean_steps", "mean steps");
  }
  add(value_metric, variant.meaning_at(value_metric).unit);
  add("evaluation.optimal_value", "optimal value");
  add(gap_metric, "gap to the optimum");
  add("steps", "training steps");
  return tiles;
}

std::string verdict_section(const Summary& summary) {
  const Study& study = summary.study;
  std::string lead;
  std::string tiles;
  if (study.variants.size() == 1) {
    tiles = tiles_of_one_variant(study);
    if (study.trial_count() > 1 && !tiles.empty()) {
      lead = "Means over " + counted(study.count(Status::done), "seed") + ", with " +
             percent(1 - summary.risk()) + " intervals.";
    }
  } else if (summary.comparisons() > 0) {
    lead = "Scored on " + describe_metric(summary) + '.';
  }

  const Opening opening = opening_of(study);
  std::string body = html::statements(opening.goal);
  body += tiles.empty() ? "" : R"(<div class="tiles">)" + tiles + "</div>\n";
  body += html::notes(conclusions(summary, max_findings_of_a_kind));
  std::vector<Note> cautions = caveats(summary);
  std::ranges::move(troubles(study, max_troubles_of_a_kind), std::back_inserter(cautions));
  body += html::notes(cautions) + html::statements(opening.analyses);
  return body.empty() ? "" : section("verdict", "Verdict", lead, body);
}

std::string grid_section(const Summary& summary) {
  if (grids_of(summary).empty()) {
    return {};
  }
  return section(
      "grid", "Grid",
      "A key's effect is the score at each of its values, over all cells that have it. "
      "The variance that no key explains alone comes from their interplay and from noise.",
      "");
}

std::string search_section(const Study& study) {
  return study.is_tuned() ? section("search", "Search", describe_search(study),
                                    html::table(leaders_table(study)))
                          : "";
}

std::string effects_section(const Summary& summary) {
  if (summary.tests == 0 && summary.contests.empty()) {
    return {};
  }
  const std::string lead = fmt::format(
      "Each variant's mean less that of its base, with {} intervals. Verdicts come from {}, so a "
      "verdict and an interval may disagree. P(better) is the probability that a trial beats one "
      "of the base.",
      percent(1 - summary.risk()), describe_tests(summary));
  return section("effects", "Effects", lead, html::table(comparison_table(summary)));
}

std::string profiles_section(const Summary& summary) {
  if (std::ranges::none_of(summary.rows, [](const Row& row) {
        return row.is_pooled() && size_of_smallest(row.scores) > 0;
      })) {
    return {};
  }
  return section("profiles", "Performance profiles",
                 "The share of the trials on all environments that reach each score. A curve that "
                 "lies above another is better. " +
                     describe_pooling(summary),
                 "");
}

std::string scores_section(const Summary& summary) {
  if (summary.study.trial_count() == 1 || std::ranges::none_of(summary.rows, &Row::scored)) {
    return {};
  }
  std::string lead = "Scored on " + describe_metric(summary) + '.';
  std::string body;
  if (is_statistical(summary.study)) {
    const std::vector<CaptionedTable> tables = statistics_tables(summary);
    lead += fmt::format(" Dots are trials; diamonds are means, with {} intervals. {}",
                        percent(1 - summary.risk()), explain_columns(summary, tables));
    for (const auto& [caption, table] : tables) {
      body += (caption.empty() ? "" : html::element("h3", "", caption)) + html::table(table);
    }
  }
  return section("scores", "Scores", lead, body);
}

std::string curves_section(const Summary& summary) {
  if (std::ranges::all_of(summary.rows, [](const Row& row) { return row.bands.empty(); })) {
    return {};
  }
  const bool has_seeds = summary.study.trial_count() > summary.study.variants.size();
  return section("curves", "Learning curves",
                 has_seeds ? fmt::format("Means over the seeds, in bands of their {} intervals.",
                                         percent(1 - summary.risk()))
                           : "",
                 "");
}

std::string results_section(const Study& study) {
  const std::vector<std::string> paths = result_paths(study);
  if (paths.empty()) {
    return {};
  }
  TextTable table = results_table(study, paths);
  if (study.variants.size() == 1) {
    TextTable upright{{.heading = "result", .is_text = true}, {.heading = "value"}};
    for (std::size_t i = 0; i < paths.size(); ++i) {
      upright[0].cells.push_back({paths[i]});
      upright[1].cells.push_back(table[i + 1].cells[0]);
    }
    table = std::move(upright);
  }
  const bool has_seeds = study.trial_count() > study.variants.size();
  return section("results", "Results",
                 has_seeds ? "Means over the seeds with their intervals, or how many are true."
                           : "",
                 html::table(table));
}

std::string setup_section(const Study& study) {
  Value config = study.variants.front().config;
  for (const char* key : {"trial", "slurm", "plugin_path", "seeds"}) {
    config.erase(key);
  }
  const std::string whose = study.variants.size() > 1 ? " of " + study.variants.front().name : "";
  return section("setup", "Setup", "",
                 "<details>" + html::element("summary", "", "The settings" + whose) +
                     html::element("pre", "", io::to_yaml(io::without_folders(config))) +
                     "</details>");
}

bool has_figures(const Study& study) {
  return std::ranges::any_of(study.variants, [](const Variant& variant) {
    return std::ranges::any_of(variant.trials,
                               [](const Trial& trial) { return trial.has_file("figures.json"); });
  });
}

std::string body_of(const Summary& summary, const std::string& plotted_sections) {
  const Study& study = summary.study;
  const bool has_statistics = is_statistical(study);
  std::string body = "<header>" + html::element("p", "brand", "qloom report") +
                     html::element("h1", "", study.name) +
                     html::element("p", "lead", describe_progress(study)) +
                     "</header>\n<nav></nav>\n<main>\n";
  body += verdict_section(summary);
  body += has_statistics || study.variants.size() == 1 ? "" : results_section(study);
  body += plotted_sections;
  body += section("analyses", "Analyses", "", "");
  body += has_statistics || study.variants.size() == 1 ? results_section(study) : "";
  return body + setup_section(study) + "</main>\n";
}

} // namespace

void write_page(const Summary& summary, const std::string& path) {
  io::AtomicFile page(path);
  page.write(head);
  page.write(html::element("title", "", summary.study.name + " - qloom report") + "\n<style>\n");
  copy_asset("page.css", page);
  const std::string plotted_sections = curves_section(summary) + grid_section(summary) +
                                       scores_section(summary) + profiles_section(summary) +
                                       effects_section(summary) + search_section(summary.study);
  page.write("</style>\n</head>\n<body>\n" + body_of(summary, plotted_sections));
  page.write(page_data(summary));
  if (!plotted_sections.empty() || has_figures(summary.study)) {
    page.write("<script>\n");
    copy_asset("plotly.min.js", page);
    page.write("\n</script>\n");
  }
  page.write("<script>\n\"use strict\";\n");
  for (const char* script : {"cards.js", "statistics.js", "curves.js", "figures.js", "grids.js",
                             "search.js", "graph.js", "analyses.js", "page.js"}) {
    copy_asset(script, page);
  }
  page.write("</script>\n</body>\n</html>\n");
  page.commit();
}

} // namespace qloom::report
