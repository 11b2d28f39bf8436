#pragma once

#include <string>
#include <string_view>

// A PLY header is ASCII, and several readers find its statements by searching all of its text. A comment that would
// break either is written with a mark and with escapes. Other tools' comments have no mark, and are left as they are.
namespace splatpack::ply {

std::string escapeComment(std::string_view comment);
std::string unescapeComment(std::string_view comment);

}  // namespace splatpack::ply
