#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/lab/study/study.h"
#include "memory/trace/formats/output.h"

namespace mtvm::frontend::lab {

// The options that `replay` and `sweep` share, as the user wrote them.
struct InquiryOptions {
  std::string policies;
  std::vector<std::string> policy_files;
  std::string frames;
  unsigned jobs = 0;  // Zero: every core that the process may use.
  bool csv = false;
  bool json = false;
  bool details = false;
  std::string plot;
  std::string plot_pages;
  std::string report;
  CostModel costs;
  std::vector<std::string> command;  // For the report.
};

// A question put to one or more reference strings, and the presentation of its answers.
class Inquiry {
 public:
  // Finds what is wrong with the options before any long work. Throws std::invalid_argument,
  // TraceError and PolicyError.
  explicit Inquiry(InquiryOptions options);

  [[nodiscard]] const Question& question() const { return question_; }

  // Prints the results and writes the pictures and the report. `subject` is their title.
  void present(std::span<const Study> studies, std::string_view subject);

 private:
  InquiryOptions options_;
  std::vector<std::shared_ptr<const policies::PolicyKind>> scripted_;
  Question question_;
  bool opt_is_for_pictures_ = false;
  std::unique_ptr<memory::trace::Output> plot_;
  std::unique_ptr<memory::trace::Output> plot_pages_;
  std::unique_ptr<memory::trace::Output> report_;
};

// To standard output. Throws TraceError.
void print_result(std::string_view text);

}  // namespace mtvm::frontend::lab
