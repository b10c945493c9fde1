#pragma once

#include <string>
#include <string_view>

#include "frontend/lab/presentation/table.h"

namespace mtvm::frontend::lab {

std::string html_escaped(std::string_view text);
// It scrolls sideways if it is too wide.
std::string as_html(const Table& table);
// As an image, and not inline, an SVG can run nothing and its ids cannot clash.
std::string embedded_picture(std::string_view svg, std::string_view description);
// A whole page with its style. The title is text, and the body HTML.
std::string html_page(std::string_view title, std::string_view body);

}  // namespace mtvm::frontend::lab
