#include "frontend/scheme/expander/libraries/user_libraries.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "frontend/scheme/expander/file_search.h"
#include "frontend/scheme/expander/forms/inclusion.h"
#include "frontend/scheme/expander/libraries/unit_builder.h"

namespace mtvm::frontend {
namespace {

// Expands in a library's own environment for as long as it lives.
class InsideLibrary {
 public:
  InsideLibrary(Translator& translator, const std::string& name)
      : translator_(translator), outside_(translator.environment()) {
    translator.enter(translator.new_library_environment());
    translator.libraries_in_progress().push_back(name);
  }
  InsideLibrary(const InsideLibrary&) = delete;
  InsideLibrary& operator=(const InsideLibrary&) = delete;
  ~InsideLibrary() {
    translator_.libraries_in_progress().pop_back();
    translator_.enter(outside_);
  }

 private:
  Translator& translator_;
  Environment& outside_;
};

struct Declarations {
  std::vector<Syntax*> exports;
  std::vector<Syntax*> imports;
  std::vector<Syntax*> body;
};

void collect_declarations(Translator& translator, std::span<Syntax*> forms, Declarations& found) {
  constexpr std::string_view expected =
      "a library declaration: export, import, begin, include, include-ci, "
      "include-library-declarations or cond-expand";
  for (Syntax* form : forms) {
    const Nesting nesting(translator, form);
    const auto operands = translator.elements(form, expected, 1).subspan(1);
    const auto add = [](std::vector<Syntax*>& list, std::span<Syntax*> more) {
      list.insert(list.end(), more.begin(), more.end());
    };
    const Syntax* head = form->car;
    if (head->is_named("export")) {
      add(found.exports, operands);
    } else if (head->is_named("import")) {
      add(found.imports, operands);
    } else if (head->is_named("begin")) {
      add(found.body, operands);
    } else if (head->is_named("include") || head->is_named("include-ci")) {
      add(found.body, include_files(translator, operands, head->is_named("include-ci")));
    } else if (head->is_named("include-library-declarations")) {
      collect_declarations(translator, include_files(translator, operands, false), found);
    } else if (head->is_named("cond-expand")) {
      collect_declarations(translator, chosen_clause(translator, operands), found);
    } else {
      translator.wrong(expected, form);
    }
  }
}

Exports resolve_exports(Translator& translator, std::span<Syntax*> specs) {
  constexpr std::string_view expected = "an identifier or (rename inner outer)";
  Exports exports;
  std::unordered_map<Identifier*, Meaning> seen;
  for (Syntax* spec : specs) {
    Syntax* inner = spec;
    Syntax* outer = spec;
    if (!spec->is_identifier()) {
      const auto parts = translator.elements(spec, expected, 3, 3);
      if (!parts[0]->is_named("rename")) translator.wrong(expected, spec);
      inner = parts[1];
      outer = parts[2];
    }
    const Meaning meaning = translator.resolve(translator.identifier(inner));
    if (!is_bound(meaning)) {
      translator.fail(fmt::format("{} is exported, but is neither defined nor imported",
                                  inner->identifier->text),
                      inner);
    }
    const auto [entry, is_new] = seen.emplace(translator.identifier(outer)->plain, meaning);
    if (entry->second != meaning) {
      translator.fail(fmt::format("{} is exported with two meanings", entry->first->text), outer);
    }
    if (is_new) exports.emplace_back(*entry);
  }
  return exports;
}

const Exports& user_library(Translator& translator, const LibraryName& name, Syntax* where) {
  TopLevel& top_level = translator.top_level();
  const auto& importers = translator.libraries_in_progress();
  if (std::find(importers.begin(), importers.end(), name.written) != importers.end()) {
    translator.fail(
        fmt::format("the library {} imports itself, by way of {}", name.written, importers.back()),
        where);
  }
  if (!top_level.libraries.contains(name.written)) {
    const auto path = find_file(top_level, name.path, where->position);
    if (!path) {
      translator.fail(fmt::format("there is no library {}: it is not built in, and no {} is beside "
                                  "this file or in a folder given with -I",
                                  name.written, name.path),
                      where);
    }
    const Source& source = top_level.sources.add_file(*path, where->position);
    for (Syntax* form : translator.read_all(source, false)) {
      constexpr std::string_view expected = "(define-library (name ...) declaration ...)";
      if (!translator.elements(form, expected, 2)[0]->is_named("define-library")) {
        translator.wrong(expected, form);
      }
      define_library(translator, form, {});
    }
    if (!top_level.libraries.contains(name.written)) {
      translator.fail(fmt::format("{} does not define the library {}", *path, name.written), where);
    }
  }
  const Library& library = top_level.libraries.at(name.written);
  translator.environment().add_hosts(library.hosts);
  return library.exports;
}

// What an import set stands for. All of a system library is left as that, since listing it would
// cost start-up time.
struct ImportSet {
  LibrarySet whole_library = 0;
  Exports names{};
  bool is_standard = false;
};

// only, except, rename or prefix.
Exports modified_names(Translator& translator, Exports names, std::span<Syntax*> parts) {
  const auto operands = parts.subspan(2);
  if (parts[0]->is_named("prefix")) {
    if (operands.size() != 1) translator.fail("expected (prefix import-set identifier)", parts[0]);
    const std::string prefix{translator.identifier(operands[0])->text};
    for (auto& [name, meaning] : names) {
      name = translator.top_level().names.intern(prefix + std::string{name->text});
    }
    return names;
  }
  std::unordered_map<Identifier*, std::size_t> indices;
  for (const auto& [name, meaning] : names) indices.emplace(name, indices.size());
  std::vector<bool> is_listed(names.size());
  Exports listed;
  for (Syntax* inner : operands) {
    Syntax* outer = inner;
    if (parts[0]->is_named("rename")) {
      const auto pair = translator.elements(inner, "(old-name new-name)", 2, 2);
      inner = pair[0];
      outer = pair[1];
    }
    const auto found = indices.find(translator.identifier(inner)->plain);
    if (found == indices.end()) {
      translator.fail(fmt::format("{} does not have {}", translator.data().show(parts[1]),
                                  inner->identifier->text),
                      inner);
    }
    is_listed[found->second] = true;
    listed.emplace_back(translator.identifier(outer)->plain, names[found->second].second);
  }
  if (parts[0]->is_named("only")) return listed;
  Exports result;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!is_listed[index]) result.push_back(names[index]);
  }
  if (parts[0]->is_named("rename")) result.insert(result.end(), listed.begin(), listed.end());
  return result;
}

ImportSet import_set(Translator& translator, Syntax* form) {
  const Nesting nesting(translator, form);
  TopLevel& top_level = translator.top_level();
  const auto parts = translator.elements(form, "an import set, such as (scheme base)", 1);
  if (parts.size() > 1 && parts[1]->is_pair() &&
      (parts[0]->is_named("only") || parts[0]->is_named("except") || parts[0]->is_named("prefix") ||
       parts[0]->is_named("rename"))) {
    ImportSet set = import_set(translator, parts[1]);
    if (set.whole_library != 0)
      set.names = top_level.system.exports(std::exchange(set.whole_library, 0));
    set.names = modified_names(translator, std::move(set.names), parts);
    return set;
  }
  const LibraryName name = library_name(translator, form);
  const LibrarySet library = top_level.system.find_library(name.written);
  if (library == 0 || top_level.libraries.contains(name.written)) {
    return {0, user_library(translator, name, form)};
  }
  return {library, {}, parts[0]->is_named("scheme")};
}

}  // namespace

void define_library(Translator& translator, Syntax* form, const Hosts& hosts) {
  const LibraryName name = library_name(translator, form->cdr->car);
  const InsideLibrary inside(translator, name.written);
  translator.environment().add_hosts(hosts);
  Declarations declarations;
  collect_declarations(translator, translator.elements(form->cdr->cdr, "declarations"),
                       declarations);
  import_all(translator, declarations.imports);
  UnitBuilder builder(translator);
  for (Syntax* body_form : declarations.body) builder.add(body_form);
  builder.allow_assignment_by_macros();
  translator.environment().seal();
  translator.add_library(name.written, resolve_exports(translator, declarations.exports),
                         builder.finish(true));
}

bool import_all(Translator& translator, std::span<Syntax*> sets) {
  std::vector<ImportSet> found;
  for (Syntax* set : sets) found.push_back(import_set(translator, set));
  Environment& environment = translator.environment();
  bool is_standard = false;
  for (const ImportSet& set : found) {
    is_standard = is_standard || set.is_standard;
    if (set.whole_library != 0) environment.import_system(set.whole_library, translator.changes());
  }
  for (const ImportSet& set : found) {
    for (const auto& [name, meaning] : set.names)
      environment.import(name, meaning, translator.changes());
  }
  return is_standard;
}

}  // namespace mtvm::frontend
