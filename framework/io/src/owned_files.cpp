#include "qloom/io/owned_files.hpp"

#include "qloom/io/stored_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace qloom::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* list_file = "/.qloom-files.json";

/// A symbolic link is never qloom's, and counts even where it leads nowhere.
fs::file_type type_of(const fs::path& path) {
  std::error_code absent;
  return fs::symlink_status(path, absent).type();
}

bool is_taken(const fs::path& path) {
  return type_of(path) != fs::file_type::not_found && type_of(path) != fs::file_type::none;
}

[[noreturn]] void refuse(const fs::path& path, std::string_view why = "qloom did not write it") {
  throw InputError(fmt::format("{}: would be replaced, and {}. Move it, or choose another folder.",
                               path.lexically_normal().string(), why));
}

struct DraftFolder {
  explicit DraftFolder(const fs::path& parent) : path(parent / ('.' + process_token() + ".draft")) {
    std::error_code error;
    fs::create_directory(path, error);
    if (error) {
      throw std::system_error(error, "cannot write into " + parent.string());
    }
  }
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;
  ~DraftFolder() {
    std::error_code harmless;
    fs::remove_all(path, harmless);
  }

  fs::path path;
};

} // namespace

OwnedFiles::OwnedFiles(std::string folder, Recognizer is_unlisted_own)
    : folder_(std::move(folder)), is_unlisted_own_(std::move(is_unlisted_own)) {
  check_own_record(folder_ + list_file, {"files"});
  const Value list = read_record(folder_ + list_file);
  for (const Value& file : list["files"].items()) {
    digests_[file.key()] = file.as_text();
  }
  is_list_damaged_ = list.is_nothing() && is_taken(folder_ + list_file);
}

std::vector<std::string> OwnedFiles::listed() const { return keys_of(digests_); }

bool OwnedFiles::is_own(const std::string& name) const {
  const fs::path path = fs::path(folder_) / name;
  if (type_of(path) != fs::file_type::regular) {
    return false;
  }
  const auto found = digests_.find(name);
  if (found == digests_.end()) {
    return is_unlisted_own_ && is_unlisted_own_(name);
  }
  // A power cut can leave a file empty.
  return found->second.empty() || fs::is_empty(path) || found->second == digest_of_file(path);
}

void OwnedFiles::check(const std::string& name) const {
  const fs::path root = folder_;
  for (fs::path part = fs::path(name).parent_path(); part.has_filename();
       part = part.parent_path()) {
    if (is_taken(root / part) && !fs::is_directory(root / part)) {
      refuse(root / part);
    }
  }
  if (!is_taken(root / name) || is_own(name)) {
    return;
  }
  if (digests_.contains(name)) {
    refuse(root / name, "it was changed after qloom wrote it");
  }
  if (is_list_damaged_) {
    refuse(root / name, "the list of qloom's own files in that folder is damaged");
  }
  refuse(root / name);
}

void OwnedFiles::claim(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    check(name);
  }
  bool has_changed = false;
  for (const std::string& name : names) {
    const auto [entry, is_new] = digests_.try_emplace(name);
    has_changed |= !std::exchange(entry->second, {}).empty() || is_new;
  }
  if (has_changed) {
    store();
  }
}

void OwnedFiles::seal(const std::vector<std::string>& except) {
  for (const std::string& name : listed()) {
    const fs::path path = fs::path(folder_) / name;
    if (!digests_[name].empty() || std::ranges::find(except, name) != except.end()) {
      continue;
    }
    if (type_of(path) == fs::file_type::regular) {
      digests_[name] = digest_of_file(path);
    } else {
      digests_.erase(name);
    }
  }
  store();
}

void OwnedFiles::remove_if_own(const std::string& name) {
  if (is_own(name)) {
    fs::remove(fs::path(folder_) / name);
    digests_.erase(name);
    store();
  }
}

std::vector<std::string> OwnedFiles::publish(const std::function<void(const std::string&)>& write) {
  const DraftFolder drafts(folder_);
  write(drafts.path);
  std::vector<std::string> names;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(drafts.path)) {
    if (!file.is_directory()) {
      names.push_back(file.path().lexically_relative(drafts.path));
    }
  }
  std::ranges::sort(names);
  std::vector<std::string> claimed_by_others = listed();
  std::erase_if(claimed_by_others,
                [&](const std::string& name) { return std::ranges::binary_search(names, name); });

  claim(names);
  for (const std::string& name : names) {
    const fs::path path = fs::path(folder_) / name;
    fs::create_directories(path.parent_path());
    std::error_code on_another_disk; // Behind a link to a folder.
    fs::rename(drafts.path / name, path, on_another_disk);
    if (on_another_disk) {
      write_file(path, read_file(drafts.path / name));
    }
  }
  seal(claimed_by_others);
  return names;
}

void OwnedFiles::store() const {
  Value files = Value::map();
  for (const auto& [name, digest] : digests_) {
    files.append(name, digest);
  }
  write_record(folder_ + list_file, Value::map({{"format", format_version}, {"files", files}}));
}

void check_own_record(const std::string& path, const std::vector<std::string>& keys) {
  if (!is_taken(path)) {
    return;
  }
  if (type_of(path) != fs::file_type::regular) {
    refuse(path);
  }
  if (const Value record = read_record(path); !record.is_nothing()) {
    if (!std::ranges::all_of(keys, [&](const auto& key) { return record.find(key) != nullptr; })) {
      refuse(path);
    }
    return;
  }
  constexpr std::string_view start = "{\n \"format\": ";
  if (const std::string text = read_file(path);
      !start.starts_with(text) && (!text.starts_with(start) || text.ends_with("\n}\n"))) {
    refuse(path);
  }
}

} // namespace qloom::io
