#pragma once

#include "app/session/Devices.h"
#include "app/window/work/Jobs.h"

namespace tensorscope {

/// The devices of this machine, and the one that runs go to.
class DeviceList : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QVariantList items READ items NOTIFY settled)
    Q_PROPERTY(QString current READ current NOTIFY settled)
    Q_PROPERTY(QString title READ title NOTIFY settled)

public:
    /// Starts looking for the best device.
    explicit DeviceList(Jobs& jobs);

    /// As Devices::open(). If that fails, the device stays as it was, which at first is the CPU.
    Q_INVOKABLE void choose(const QString& id);

    /// {id, title, note}.
    QVariantList items() const;
    QString current() const;
    /// "Vulkan · NVIDIA H100".
    QString title() const;
    const std::shared_ptr<Backend>& backend() const { return m_backend; }
    bool isStarting() const { return m_jobs.isBusyFor(this); }

Q_SIGNALS:
    /// An attempt to choose has ended, well or not.
    void settled();

private:
    Jobs& m_jobs;
    std::shared_ptr<Devices> m_devices; ///< belongs to the engine's lane
    std::vector<DeviceInfo> m_list;
    std::shared_ptr<Backend> m_backend;
};

} // namespace tensorscope
