# Joins the sources of report.html into the header html_page.hpp.

# A Content-Security-Policy names a script or a style by its SHA-256 in base 64.
function(sanrun_policy_hash result text)
  set(alphabet "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
  string(SHA256 hex "${text}")
  set(digits "")
  foreach(position RANGE 0 63 3)
    string(SUBSTRING "${hex}00" ${position} 3 twelve_bits)
    foreach(shift 6 0)
      math(EXPR value "(0x${twelve_bits} >> ${shift}) & 63")
      string(SUBSTRING "${alphabet}" ${value} 1 digit)
      string(APPEND digits "${digit}")
    endforeach()
  endforeach()
  string(SUBSTRING "${digits}" 0 43 digits)
  set(${result} "sha256-${digits}=" PARENT_SCOPE)
endfunction()

function(sanrun_read_page_files result)
  set(joined "")
  foreach(name IN LISTS ARGN)
    set(path "${PROJECT_SOURCE_DIR}/runner/report/html_page/${name}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" text)
    string(APPEND joined "${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

function(sanrun_embed_html_page target)
  sanrun_read_page_files(style theme.css page.css findings.css tests.css charts.css)
  sanrun_read_page_files(script data.js format.js widgets.js address.js theme.js overview.js digest.js findings.js
                         notices.js virtual_list.js test_detail.js test_filters.js tests.js timeline.js charts.js main.js)
  sanrun_policy_hash(style_hash "${style}")
  sanrun_policy_hash(script_hash "${script}")
  sanrun_read_page_files(page page.html)
  string(CONFIGURE "${page}" page @ONLY)
  string(REPLACE "PLAIN_PAGE" ")page\";\ninline constexpr std::string_view before_data = R\"page(" page "${page}")
  string(REPLACE "RUN_DATA" ")page\";\ninline constexpr std::string_view after_data = R\"page(" page "${page}")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/html_page")
  file(CONFIGURE OUTPUT "${folder}/html_page.hpp" @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace sanrun::html_page {
inline constexpr std::string_view before_plain_page = R"page(@page@)page";
}
]])
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()
