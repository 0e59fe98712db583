#include "traces/text/text_reader.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/base/text.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kBlock = std::size_t{256} << 10;
constexpr std::size_t kPeek = std::size_t{16} << 10;

la_ssize_t read_block(archive* /*reader*/, void* stream, const void** bytes) {
  FileStream& file = *static_cast<FileStream*>(stream);
  const std::span<const char> block = file.read();
  *bytes = block.data();
  return file.fault() != nullptr ? ARCHIVE_FATAL : std::ssize(block);
}

}  // namespace

void TextReader::Closer::operator()(archive* handle) const { archive_read_free(handle); }

TextReader::TextReader(const std::filesystem::path& path, const std::vector<std::string>& members)
    : name_(path.string()), buffer_(kBlock) {
  open();
  choose_member(members);
  while (end_ < kPeek && refill()) {
  }
  if (Utf16Decoder::has_mark(peek())) {
    utf16_ = std::make_unique<Utf16Decoder>();
    decode_from(0);
    while (end_ < kPeek && refill()) {
    }
  }
  while (peek().starts_with("\xEF\xBB\xBF")) begin_ += 3;
  if (peek().find('\0') != std::string_view::npos)
    throw InputError(name_ +
                     ": this is not text, or UTF-16 without a byte-order mark; save it as CSV in UTF-8");
  ends_lines_with_return_ =
      peek().find('\n') == std::string_view::npos && trim(peek()).find('\r') != std::string_view::npos;
  if (ends_lines_with_return_) std::ranges::replace(buffer_, '\r', '\n');
}

void TextReader::decode_from(std::size_t first) {
  const std::optional<std::string> text = utf16_->decode({buffer_.data() + first, end_ - first});
  if (!text) throw InputError(name_ + ": its UTF-16 is damaged or cut short; save it again");
  end_ = first + text->size();
  buffer_.resize(std::max(buffer_.size(), end_));
  std::ranges::copy(*text, buffer_.data() + first);
}

void TextReader::open() {
  archive_.reset(archive_read_new());
  file_ = std::make_unique<FileStream>(name_);
  for (const auto support :
       {archive_read_support_filter_bzip2, archive_read_support_filter_xz, archive_read_support_filter_zstd,
        archive_read_support_format_tar, archive_read_support_format_zip, archive_read_support_format_empty,
        archive_read_support_format_raw}) {
    support(archive_.get());
  }
  if (archive_read_open(archive_.get(), file_.get(), nullptr, read_block, nullptr) != ARCHIVE_OK)
    throw damaged();
}

std::optional<std::string> TextReader::next_member() {
  for (;;) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status < ARCHIVE_WARN) throw damaged();
    const char* const member = archive_entry_pathname(entry);
    std::string file = std::filesystem::path(member != nullptr ? member : "").filename().string();
    if (archive_entry_filetype(entry) == AE_IFREG && !file.starts_with('.')) return file;
  }
}

void TextReader::choose_member(const std::vector<std::string>& members) {
  std::vector<std::string> others;
  while (const std::optional<std::string> member = next_member()) {
    if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW || std::ranges::count(members, *member) > 0)
      return;
    others.push_back(*member);
  }
  if (file_->fault() != nullptr) throw damaged();
  if (others.empty()) throw InputError(name_ + ": the file is empty");
  if (std::ranges::count(others, "workbook.xml") + std::ranges::count(others, "content.xml") > 0)
    throw InputError(name_ + ": this is a spreadsheet's own format; save the sheet as CSV");
  // The only file is found by reading the archive again, which a pipe does not allow.
  if (others.size() > 1 || !std::filesystem::is_regular_file(name_)) {
    throw InputError(fmt::format("{}: the archive holds {}, and none is named {}; extract the one to read",
                                 name_, counted(std::ssize(others), "file"), join(members, " or ")));
  }
  open();
  next_member();
}

std::string_view TextReader::peek() const {
  return {buffer_.data() + begin_, std::min(end_ - begin_, kPeek)};
}

bool TextReader::refill() {
  if (exhausted_) return false;
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  if (end_ >= kLongestLine)
    throw InputError(name_, line_ + 1, "the line is longer than 16 MiB; check the file");
  if (end_ == buffer_.size()) buffer_.resize(2 * buffer_.size());
  const la_ssize_t read = archive_read_data(archive_.get(), buffer_.data() + end_, buffer_.size() - end_);
  if (read == 0) file_->finish();
  if (read < 0 || file_->fault() != nullptr) throw damaged();
  const std::size_t first = std::exchange(end_, end_ + static_cast<std::size_t>(read));
  if (utf16_) decode_from(first);
  if (ends_lines_with_return_) std::replace(buffer_.data() + first, buffer_.data() + end_, '\r', '\n');
  exhausted_ = read == 0;
  return !exhausted_;
}

std::optional<std::string_view> TextReader::next_line() {
  const auto unread = [&] { return std::string_view(buffer_.data() + begin_, end_ - begin_); };
  std::size_t length = unread().find('\n');
  while (length == std::string_view::npos && refill()) length = unread().find('\n');
  if (begin_ == end_) return std::nullopt;
  std::string_view text = unread().substr(0, length);
  begin_ = std::min(begin_ + text.size() + 1, end_);
  ++line_;
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

InputError TextReader::damaged() const {
  const char* const reason =
      file_->fault() != nullptr ? file_->fault() : archive_error_string(archive_.get());
  return InputError(fmt::format("{}: the file is damaged or cut short ({}); fetch or write it again", name_,
                                printable(reason != nullptr ? reason : "it cannot be unpacked")));
}

}  // namespace fedsched
