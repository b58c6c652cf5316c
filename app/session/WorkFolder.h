#pragma once

#include "core/tensor/Error.h"

#include <QTemporaryDir>

namespace tensorscope {

/// A temporary folder that is known to exist. The subject is the file that it is needed for.
class WorkFolder : public QTemporaryDir {
public:
    explicit WorkFolder(const std::string& subject)
    {
        if (!isValid())
            fail("{}: cannot make a folder in {}: {}", subject, QDir::tempPath().toStdString(),
                errorString().toStdString());
    }
};

} // namespace tensorscope
