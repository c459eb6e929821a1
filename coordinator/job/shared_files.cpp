#include "coordinator/job/shared_files.hpp"

#include <fmt/core.h>

namespace counterchain {
namespace {

namespace fs = std::filesystem;

std::string relative_to(const fs::path& root, const fs::path& path, std::string_view role) {
  std::error_code missing;
  const fs::path relative = fs::canonical(path, missing).lexically_relative(root);
  if (relative.empty() || *relative.begin() == "..") {
    throw Error(
        Failure::usage,
        {"with {}, {} must be a regular file under {}", Setting{"shared"}, role, root.string()},
        {"move it there, or leave out {} to stream it", Setting{"shared"}});
  }
  return relative;
}

}  // namespace

SharedFiles share_files(const std::string& directory, Input& input, const Output& output) {
  std::error_code problem;
  const fs::path root = fs::canonical(directory, problem);
  if (problem) {
    throw Error(Failure::usage,
                {"cannot use {} {}: {}", Setting{"shared"}, directory, problem.message()});
  }
  const File* file = input.file();
  SharedFiles files{
      .input = relative_to(root, input.is_whole_file() ? file->path_in_proc() : "", "the input"),
      .output = relative_to(root, output.temporary_path(), "the output")};
  if (!output.seekable()) {
    throw Error(
        Failure::usage,
        {"with {}, the output's file system must take writes in any order", Setting{"shared"}},
        {"leave out {} to stream it", Setting{"shared"}});
  }
  const FileStamp stamp = file->stamp();
  files.input_size = stamp.size;
  files.input_modified_nanoseconds = stamp.modified_nanoseconds;
  Bytes sample(SharedFiles::sample_size);
  sample.resize(file->read(sample, 0));
  files.input_sample = copy_of(sha256({sample}));
  return files;
}

}  // namespace counterchain
