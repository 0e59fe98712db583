#pragma once

#include <filesystem>

#include "common/base/descriptor.hpp"
#include "common/model/job.hpp"

namespace fedsched {

/// A LastIdFile keeps the highest job id outside the store. So after a restore, no new job gets the id of one
/// that the backup lacks, whose submitter may still be waiting for it. It is not synced, since the store is.
class LastIdFile {
 public:
  /// Creates the file if there is none. One that holds no number counts as 0.
  explicit LastIdFile(const std::filesystem::path& file);

  [[nodiscard]] JobId id() const { return id_; }
  void raise_to(JobId id);

 private:
  Descriptor file_;
  JobId id_ = 0;
};

}  // namespace fedsched
