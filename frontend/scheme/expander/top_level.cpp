#include "frontend/scheme/expander/top_level.h"

#include "frontend/scheme/expander/libraries/unit_builder.h"

namespace mtvm::frontend {

std::vector<Environment*> TopLevel::all_environments() {
  std::vector<Environment*> all;
  for (Environment& environment : environments) all.push_back(&environment);
  for (const auto& [name, library] : libraries) all.push_back(library.environment);
  return all;
}

void TopLevel::tidy(const Source* in_use) {
  sources.put_away(in_use);
  // A name that only its mention keeps is in no environment. Looking for those only when the table
  // has doubled takes linear time, and spares the mentions of an ordinary session.
  constexpr std::size_t few_mentions = 1024;
  if (unbound_mentions.size() > few_mentions + 2 * mentions_at_last_review) {
    std::erase_if(unbound_mentions, [](const auto& entry) { return entry.first->keepers == 1; });
    mentions_at_last_review = unbound_mentions.size();
  }
  names.drop_passing_names();
}

bool TopLevel::expand_next(Script& script, core::Batch& batch) {
  const Source& source = *sources.find(script.next);
  tidy(&source);
  Translator translator(*this, batch, *script.environment);
  SourceCursor cursor{&source, source.offset(script.next), script.fold_case};
  const auto read = [&] {
    Syntax* form = translator.read(cursor);
    script.next = source.position(cursor.offset);
    script.fold_case = cursor.fold_case;
    return form;
  };
  Syntax* form = read();
  if (form == nullptr) return false;

  UnitBuilder builder(translator);
  if (script.whole) builder.begin_program();
  do {
    builder.add(form);
  } while (script.whole && !translator.is_reflective() && (form = read()) != nullptr);
  builder.translate_procedures();
  if (script.whole && translator.is_reflective()) {
    script.whole = false;
    interaction = script.environment;
  }
  translator.finish(builder.finish(script.whole));
  return true;
}

}  // namespace mtvm::frontend
