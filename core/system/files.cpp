#include "core/error.h"
#include "core/system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <ctime>
#include <sys/mman.h>
#include <unistd.h>

namespace egc {

namespace {

namespace fs = llvm::sys::fs;

std::error_code write_and_close(llvm::raw_fd_ostream& out, std::string_view text, bool closes = true) {
  out << text;
  closes ? out.close() : out.flush();
  const std::error_code failure = out.error();
  out.clear_error();
  return failure;
}

std::error_code write_in_place(const std::string& path, std::string_view text) {
  std::error_code failure;
  llvm::raw_fd_ostream out(path, failure);
  return failure ? failure : write_and_close(out, text, path != "-");
}

/// Signals wait while it lives.
class Uninterrupted {
public:
  Uninterrupted() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &former_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &former_, nullptr); }

private:
  sigset_t former_{};
};

/// `old` is the status of the file that is there, if any.
std::error_code replace_in_one_step(const std::string& path, std::string_view text, const fs::file_status& old) {
  const Uninterrupted section;
  llvm::SmallString<128> draft(path);
  llvm::sys::path::remove_filename(draft);
  llvm::sys::path::append(draft, fmt::format(".egc-{}-{}", gettid(), std::clock()));
  int file = -1;
  std::error_code failure = fs::openFileForWrite(draft, file, fs::CD_CreateNew);
  // A file may be writable in a folder that is not.
  if (failure) return failure == std::errc::permission_denied ? write_in_place(path, text) : failure;
  if (fs::exists(old)) {
    std::ignore = fs::changeFileOwnership(file, old.getUser(), old.getGroup());
    std::ignore = fs::setPermissions(file, old.permissions());
  }
  llvm::raw_fd_ostream out(file, true);
  failure = write_and_close(out, text);
  if (!failure) failure = fs::rename(draft, path);
  if (failure) std::ignore = fs::remove(draft);
  return failure;
}

std::error_code write_to(std::string path, std::string_view text) {
  if (path == "-") return write_in_place(path, text);
  fs::file_status old;
  std::ignore = fs::status(path, old, false);
  // Links stay. Those of the system, such as /dev/stdout, stand for a file that is already open.
  if (llvm::SmallString<128> target; fs::is_symlink_file(old) && !path.starts_with("/dev/") &&
                                     !path.starts_with("/proc/") && !fs::real_path(path, target)) {
    path = target.str();
    std::ignore = fs::status(path, old);
  }
  const bool is_plain = !fs::exists(old) || (fs::is_regular_file(old) && fs::can_write(path));
  return is_plain ? replace_in_one_step(path, text, old) : write_in_place(path, text);
}

void check_written(const std::string& path, std::error_code failure) {
  if (failure)
    throw Error("cannot write {}: {}", path == "-" ? "to standard output" : "'" + path + "'", failure.message());
}

} // namespace

std::string read_file(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) throw Error("cannot read {}: {}", path, file.getError().message());
  return (*file)->getBuffer().str();
}

std::string as_utf8(std::string text) {
  const llvm::ArrayRef<char> bytes(text.data(), text.size());
  if (std::string converted; llvm::hasUTF16ByteOrderMark(bytes) && llvm::convertUTF16ToUTF8String(bytes, converted))
    return converted;
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

std::string as_plain_text(std::string text) {
  text = llvm::join(llvm::split(as_utf8(std::move(text)), "\r\n"), "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string read_text_file(const std::string& path) {
  return as_plain_text(read_file(path));
}

std::string rereadable(const std::string& path) {
  if (path != "-" && fs::get_file_type(path) != fs::file_type::fifo_file) return path;
  const std::string copy = fmt::format("/dev/fd/{}", memfd_create("egc", 0));
  check_written(copy, write_in_place(copy, read_file(path)));
  return copy;
}

void write_file(const std::string& path, std::string_view contents) {
  check_written(path, write_to(path, contents));
}

void make_folder(const std::string& path) {
  if (const std::error_code failure = fs::create_directories(path))
    throw Error("cannot make {}: {}", path, failure.message());
}

TempDirectory::TempDirectory() {
  llvm::SmallString<64> root;
  if (const std::error_code failure = fs::createUniqueDirectory("egc", root))
    throw Error("cannot make a temporary directory: {}", failure.message());
  root_ = root.str();
}

TempDirectory::~TempDirectory() {
  std::ignore = fs::remove_directories(root_);
}

std::string TempDirectory::path(std::string_view name) const {
  return fmt::format("{}/{}", root_, name);
}

std::string TempDirectory::write(std::string_view name, std::string_view contents) const {
  check_written(path(name), write_in_place(path(name), contents));
  return path(name);
}

} // namespace egc
