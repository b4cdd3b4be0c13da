#include "bench/json.h"

#include "bench/summary.h"
#include "core/error.h"
#include "core/system.h"
#include "isel/explain/text.h"
#include "verify/run/assembly_text.h"

#include <llvm/Support/JSON.h>

namespace egc::bench {

namespace {

namespace json = llvm::json;

template <class T, class Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

// The format: each type's fields, for both writing and reading.

void fields(Is<Compiler> auto& compiler, auto field) {
  field("name", compiler.name);
  field("is_egc", compiler.is_egc);
  field("program", compiler.program);
  field("flags", compiler.flags);
  field("version", compiler.version);
  field("program_blake3", compiler.program_blake3);
  field("rule_files", compiler.rule_files);
}

void fields(Is<Cover> auto& cover, auto field) {
  field("cost", cover.cost);
  field("lower_bound", cover.lower_bound);
  field("is_cheapest", cover.is_cheapest);
  field("code_cost", cover.code_cost);
}

void fields(Is<Result> auto& result, auto field) {
  field("status", result.status);
  field("notes", result.notes);
  field("figures", result.figures);
  field("has_loop", result.has_loop);
  field("listing", result.listing);
  field("verdict", result.verdict);
  field("verdict_detail", result.verdict_detail);
  field("assumed", result.assumed);
  field("rules", result.rules);
  field("cover", result.cover);
}

void fields(Is<Function> auto& function, auto field) {
  field("name", function.name);
  field("ir", function.ir);
  field("results", function.results);
}

void fields(Is<Unit> auto& unit, auto field) {
  field("file", unit.file);
  field("sha256", unit.sha256);
  field("target", unit.target);
  field("flags", unit.flags);
  field("error", unit.error);
  field("seconds", unit.seconds);
  field("functions", unit.functions);
}

void fields(Is<Report> auto& report, auto field) {
  field("date", report.date);
  field("host", report.host);
  field("command", report.command);
  field("llvm_mca", report.llvm_mca);
  field("compilers", report.compilers);
  field("units", report.units);
}

void fields(const Tally& tally, auto field) {
  field("geometric_mean", tally.geometric_mean);
  field("egc_mean", tally.own_mean);
  field("baseline_mean", tally.baseline_mean);
  field("wins", tally.wins);
  field("ties", tally.ties);
  field("losses", tally.losses);
}

void fields(const Summary& summary, auto field) {
  field("target", summary.target);
  field("baseline", summary.baseline);
  field("functions", summary.pairs.size());
  field("time_ratio", summary.time_ratio);
  field("figures", summary.tallies);
}

/// Leaves out the fields that are empty.
class Writer {
public:
  void write(const std::string& text) { out_.value(valid_text(text)); }
  void write(Status status) { out_.value(llvm::StringRef(status_names[unsigned(status)])); }
  template <class T>
    requires std::is_arithmetic_v<T>
  void write(T number) {
    out_.rawValue(fmt::format("{}", number)); // The shortest text that reads back the same.
  }
  template <class T>
  void write(const std::optional<T>& value) {
    value ? write(*value) : out_.value(nullptr);
  }
  template <class T>
  void write(const std::vector<T>& items) {
    out_.array([&] {
      for (const T& item : items) write(item);
    });
  }
  template <class Key, class T>
  void write(const std::map<Key, T>& items) {
    out_.object([&] {
      for (const auto& [key, item] : items) field(key_of(key), item);
    });
  }
  template <class T>
    requires std::is_class_v<T>
  void write(const T& record) {
    out_.object([&] {
      if constexpr (Is<T, Report>) field("format", report_format);
      fields(record, [&](const char* key, const auto& value) { field(key, value); });
      if constexpr (Is<T, Report>) field("summaries", summarize(record));
    });
  }

  std::string text;

private:
  static std::string key_of(const std::string& name) { return valid_text(name); }
  static std::string_view key_of(Figure figure) { return kind_of(figure).key; }

  void field(llvm::StringRef key, const auto& value) {
    if constexpr (requires { value.empty(); }) {
      if (value.empty()) return;
    } else if constexpr (requires { value.has_value(); }) {
      if (!value) return;
    }
    out_.attributeBegin(key);
    write(value);
    out_.attributeEnd();
  }

  llvm::raw_string_ostream stream_{text};
  json::OStream out_{stream_};
};

/// A missing field is empty, and an unknown one is a later release's.
class Reader {
public:
  void read(const json::Value& value, std::string& text) { text = need(value.getAsString(), "text"); }
  void read(const json::Value& value, double& number) { number = need(value.getAsNumber(), "a number"); }
  void read(const json::Value& value, bool& truth) { truth = need(value.getAsBoolean(), "true or false"); }
  void read(const json::Value& value, Status& status) {
    const auto* name = llvm::find(status_names, std::string_view(need(value.getAsString(), "text")));
    status = Status(&need(name == std::end(status_names) ? nullptr : name, "a status") - status_names);
  }
  template <class T>
  void read(const json::Value& value, std::optional<T>& item) {
    if (!value.getAsNull()) read(value, item.emplace());
  }
  template <class T>
  void read(const json::Value& value, std::vector<T>& items) {
    for (const json::Value& item : need(value.getAsArray(), "a list")) read(item, items.emplace_back());
  }
  template <class T>
  void read(const json::Value& value, std::map<std::string, T>& items) {
    for (const auto& [key, item] : need(value.getAsObject(), "an object")) read(item, items[key.str()]);
  }
  void read(const json::Value& value, std::map<Figure, double>& figures) {
    for (const auto& [key, item] : need(value.getAsObject(), "an object"))
      if (const FigureKind* kind = find_figure(llvm::StringRef(key))) read(item, figures[kind->figure]);
  }
  template <class T>
  void read(const json::Value& value, T& record) {
    const json::Object& object = need(value.getAsObject(), "an object");
    fields(record, [&](const char* key, auto& field) {
      const char* const outer = std::exchange(key_, key);
      if (const json::Value* item = object.get(key)) read(*item, field);
      key_ = outer;
    });
  }

private:
  template <class T>
  const T& need(const T* found, std::string_view kind) const {
    if (found == nullptr) throw Error("in '{}', expected {}", key_, kind);
    return *found;
  }
  template <class T>
  T need(const std::optional<T>& found, std::string_view kind) const {
    return need(found ? &*found : nullptr, kind);
  }

  const char* key_ = "the report";
};

std::string write_json(const auto& value) {
  Writer writer;
  writer.write(value);
  return std::move(writer.text) + '\n';
}

/// LLVM's parser recurses without a limit.
void check_nesting(llvm::StringRef text) {
  constexpr int max_depth = 100;
  for (int depth = 0; !text.empty(); text = text.drop_front(text[0] == '"' ? run::quoted_length(text) : 1)) {
    depth += (text[0] == '[' || text[0] == '{') - (text[0] == ']' || text[0] == '}');
    if (depth > max_depth) throw Error("its lists and objects nest deeper than the limit of {}", max_depth);
  }
}

void check_format(const json::Value& report) {
  const auto format = report.getAsObject() != nullptr ? report.getAsObject()->getInteger("format") : std::nullopt;
  if (!format) throw Error("this is not a report from `egc compare`");
  if (*format > report_format)
    throw Error("the report has format {}, from a later release; this one reads up to {}", *format, report_format);
}

void check_shape(Report& report) {
  if (report.compilers.size() < 2) throw Error("the report has no baseline");
  for (Unit& unit : report.units) {
    unit.seconds.resize(report.compilers.size());
    for (const Function& function : unit.functions)
      if (function.results.size() != report.compilers.size())
        throw Error("'{}' does not have a result for each compiler", function.name);
  }
}

} // namespace

std::string to_json(const Report& report) {
  return write_json(report);
}

std::string to_json(const Unit& unit) {
  return write_json(unit);
}

std::string to_json(const Result& result) {
  return write_json(result);
}

std::string to_json(const Results& results) {
  return write_json(results);
}

template <class T>
T from_json(std::string_view text) {
  check_nesting(text);
  llvm::Expected<json::Value> parsed = json::parse(text);
  if (!parsed) throw Error("invalid JSON: {}", llvm::toString(parsed.takeError()));
  if constexpr (Is<T, Report>) check_format(*parsed);
  T value;
  Reader().read(*parsed, value);
  if constexpr (Is<T, Report>) check_shape(value);
  return value;
}

template Report from_json(std::string_view);
template Unit from_json(std::string_view);
template Result from_json(std::string_view);
template Results from_json(std::string_view);

Report read_report(const std::string& path) {
  const std::string text = as_utf8(read_file(path));
  try {
    return from_json<Report>(text);
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what());
  }
}

} // namespace egc::bench
