// These are small string helpers: splitting and joining, escaping for terminals, paths and shells, and the
// wording of messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fedsched {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// Replaces non-breaking spaces, which spreadsheets write, with plain spaces.
std::string with_plain_spaces(std::string_view text);
/// The non-empty pieces between any of the `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::string join(const std::vector<std::string>& words, std::string_view separator);

/// Makes text from a user's file safe for a terminal: control characters become `\xNN`.
std::string printable(std::string_view text);
/// Like `printable`, in single quotes, and shortened if the text is long.
std::string quote(std::string_view text);
/// Makes text safe as one segment of a path or a URL: all but letters, digits, -, _ and inner dots become
/// %NN.
std::string percent_encoded(std::string_view text);
std::string percent_decoded(std::string_view text);
/// Quotes a word for a POSIX shell, if it needs that.
std::string shell_word(std::string_view word);

/// Writes 1234567 as "1,234,567".
std::string with_commas(std::int64_t number);
/// Writes a number with its noun: "1 job", "2,000 jobs".
std::string counted(std::int64_t number, std::string_view noun);

/// The known word that `word` is probably a misspelling of.
std::optional<std::string> nearest_word(std::string_view word, const std::vector<std::string>& known);
/// Returns the message "unknown KIND 'word'; did you mean 'x'? Known: a, b, c".
std::string unknown_word(std::string_view kind, std::string_view word, const std::vector<std::string>& known);

/// 64-bit FNV-1a, which is the same on every machine.
std::uint64_t stable_hash(std::string_view bytes);

}  // namespace fedsched
