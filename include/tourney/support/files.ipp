#pragma once

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <zlib.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <memory>

#include "tourney/support/files.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail {

inline void make_folder(fs::path const& folder) {
  std::error_code failure;
  if (!folder.empty()) fs::create_directories(folder, failure);
  if (failure) {
    throw error(fmt::format("cannot make the folder {}: {}", folder.string(), failure.message()));
  }
}

inline void write_all(descriptor const& file, std::string_view bytes, durability keep,
                      fs::path const& path) {
  while (!bytes.empty()) {
    auto const written = ::write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_errno("cannot write " + path.string());
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  if (keep == durability::synced && ::fdatasync(file.get()) != 0) {
    throw_errno("cannot write " + path.string());
  }
}

inline void write_gzipped(descriptor const& file, std::string_view bytes, fs::path const& path) {
  gzFile packed = gzdopen(::dup(file.get()), "wb");
  bool const whole = gzfwrite(bytes.data(), 1, bytes.size(), packed) == bytes.size();
  if (gzclose(packed) != Z_OK || !whole) throw_errno("cannot write " + path.string());
}

inline void lock_or_refuse(descriptor const& file, fs::path const& path) {
  if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw_errno("cannot lock " + path.string());
  throw error(fmt::format("another process is writing to {}; wait for it, or write elsewhere",
                          path.string()));
}

/// Calls `take(piece)` for each piece of a file's unpacked bytes, and gives their total size.
template <class Take>
std::size_t read_pieces(fs::path const& path, std::size_t limit, Take const& take) {
  std::unique_ptr<gzFile_s, int (*)(gzFile)> const file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw_errno("cannot read " + path.string());
  std::string buffer;
  std::size_t total = 0;
  int status = Z_OK;
  while (status == Z_OK) {
    buffer.resize(std::clamp<std::size_t>(total, 16384, mebibyte));
    int const got = gzread(file.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    gzerror(file.get(), &status);  // After each read, since zlib 1.3.2 forgets it at the next.
    if (got <= 0) break;
    if ((total += got) > limit) {
      throw error(
          fmt::format("{} holds more than the limit of {} MiB", path.string(), limit / mebibyte));
    }
    take(std::string_view(buffer).substr(0, got));
  }
  if (status == Z_ERRNO) throw_errno("cannot read " + path.string());
  if (status != Z_OK) {
    throw error(fmt::format("{} is {}; copy it again", path.string(),
                            status == Z_BUF_ERROR ? "cut short" : "not a sound gzip file"));
  }
  return total;
}

TOURNEY_ENTRY std::string read_file(fs::path const& path, std::size_t limit) {
  std::string bytes;
  // Sizing a file first refuses a huge one without holding any of it. A pipe can be read only once.
  std::error_code absent;
  if (fs::is_regular_file(path, absent)) {
    bytes.reserve(read_pieces(path, limit, [](std::string_view /*piece*/) {}));
  }
  read_pieces(path, limit, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

TOURNEY_ENTRY draft_file::draft_file(fs::path path) : path_(std::move(path)) {
  static std::atomic<unsigned> serial = 0;
  make_folder(path_.parent_path());
  draft_ = path_.parent_path() / fmt::format(".draft-{}-{}", ::getpid(), serial++);
  file_ = descriptor(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file_) throw_errno("cannot write " + path_.string());
}

TOURNEY_ENTRY void draft_file::append(std::string_view bytes) {
  if (path_.extension() == ".gz") return write_gzipped(file_, bytes, path_);
  write_all(file_, bytes, durability::cached, path_);
}

TOURNEY_ENTRY void draft_file::finish(durability keep) {
  write_all(file_, {}, keep, path_);
  if (::rename(draft_.c_str(), path_.c_str()) != 0) throw_errno("cannot write " + path_.string());
  draft_.clear();
}

TOURNEY_ENTRY void publish(fs::path const& path, std::string_view bytes, durability keep) {
  draft_file file(path);
  file.append(bytes);
  file.finish(keep);
}

TOURNEY_ENTRY descriptor lock_folder(fs::path const& folder) {
  make_folder(folder);
  descriptor file(::open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file) throw_errno("cannot write to " + folder.string());
  lock_or_refuse(file, folder);
  return file;
}

TOURNEY_ENTRY std::vector<fs::path> files_in(fs::path const& folder,
                                             std::vector<std::string> const& endings) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (auto const& entry : fs::directory_iterator(folder)) {
    std::string const name = entry.path().filename();
    auto const ends = [&](std::string const& ending) { return name.ends_with(ending); };
    if (!name.starts_with('.') && std::any_of(endings.begin(), endings.end(), ends)) {
      files.push_back(entry.path());
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

TOURNEY_ENTRY std::string file_name_for(std::string_view name) {
  std::string safe;
  for (char const letter : name) {
    auto const byte = static_cast<unsigned char>(letter);
    bool const plain = byte < 128 && (std::isalnum(byte) != 0 || letter == '_' || letter == '-');
    safe += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  // File systems take 255 bytes, and callers add to a name.
  constexpr std::size_t longest = 150;
  if (!safe.empty() && safe.size() <= longest) return safe;
  return fmt::format("{:.{}}~{:016x}", safe, longest, hash_name(name));
}

TOURNEY_ENTRY journal::journal(fs::path path) : path_(std::move(path)) {
  make_folder(path_.parent_path());
  file_ = descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_) throw_errno("cannot write " + path_.string());
  lock_or_refuse(file_, path_);
  std::string const bytes = read_file(path_);
  std::size_t start = 0;
  for (std::size_t end = 0; (end = bytes.find('\n', start)) != std::string::npos; start = end + 1) {
    lines_.push_back(bytes.substr(start, end - start));
  }
  if (start < bytes.size() && ::ftruncate(file_.get(), static_cast<off_t>(start)) != 0) {
    throw_errno("cannot write " + path_.string());
  }
}

TOURNEY_ENTRY void journal::append(std::string line, durability keep) {
  line += '\n';
  write_all(file_, line, keep, path_);
}

}  // namespace tourney::detail
